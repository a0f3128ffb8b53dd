package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"plughost/domain/plugin"
	"plughost/server/egress"
)

const (
	// maxRedirects allows for a missing slash and a moved path.
	maxRedirects = 3
	// maxRefusal is as much of a refusal's body as is read.
	maxRefusal = 64 << 10
	// maxPosts bounds the notifications and answers on their way to one server.
	maxPosts = 128

	eventStream = "text/event-stream"
)

// reach connects to a remote server. Nothing has run when that fails.
func (n *Connector) reach(ctx context.Context, launch plugin.Launch, expected era) (*connection, error) {
	address, err := url.Parse(launch.Endpoint.URL)
	if err != nil {
		return nil, plugin.Errorf(plugin.CodeServerError, "The MCP server's URL cannot be read.")
	}
	attempt := func(expected era, wire func(*remote) transport) (*connection, error) {
		c := n.newConnection(launch)
		c.wire = wire(&remote{c: c, config: &n.config, endpoint: launch.Endpoint, address: address, posts: make(chan struct{}, maxPosts)})
		err := c.greet(ctx, expected)
		if err != nil {
			c.Stop()
		}
		return c, err
	}
	overSSE := func(r *remote) transport { return &eventSource{remote: r} }
	var c *connection
	if declared := launch.Seat.Server.Transport; declared == plugin.TransportSSE {
		c, err = attempt(legacy, overSSE)
	} else if c, err = attempt(expected, func(r *remote) transport { return &streamable{remote: r} }); declared == plugin.TransportDetect && refusedOutright(err) {
		// Unless the older transport gets further, the first refusal is the one that explains.
		if older, failure := attempt(legacy, overSSE); !errors.As(failure, new(*statusError)) {
			c, err = older, failure
		}
	}
	if err != nil {
		return nil, c.notSent(ctx, err)
	}
	return c, nil
}

// notSent words the failure of a handshake, before which no call can have run.
func (c *connection) notSent(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil && !errors.As(cause, new(*slowStart)) {
		return cause
	}
	failure := plugin.Error{Code: plugin.CodeServerError}
	if worded, ok := errors.AsType[*plugin.Error](err); ok {
		failure = *worded
	} else if failure.Message = "The MCP server did not take the connection: " + clip(c.secrets.text(err.Error()), maxFailureText); ctx.Err() != nil {
		return plugin.Errorf(plugin.CodeNetwork, "%s", failure.Message) // a second wait would only double the first
	}
	failure.NotExecuted = true
	return &failure
}

// remote is what both HTTP transports share.
type remote struct {
	c        *connection
	config   *Config
	endpoint *plugin.Endpoint
	address  *url.URL
	// latest is the session to which posts go.
	latest atomic.Pointer[agreement]
	posts  chan struct{}
}

// outbound is one HTTP request.
type outbound struct {
	method string
	url    *url.URL
	header http.Header
	body   []byte
	// quiet marks one that no caller waits for, whose refusal must not ask the user to sign in.
	quiet bool
}

// do sends the request with the credentials, and once more if those were refused and could be renewed.
func (r *remote) do(ctx context.Context, out outbound) (*http.Response, error) {
	seat := r.c.launch.Seat
	for mayRenew := true; ; mayRenew = false {
		token, err := r.config.Accounts.ServerToken(ctx, seat)
		if err != nil {
			return nil, err
		}
		header := make(http.Header, len(r.endpoint.Headers)+len(out.header)+1)
		for name, value := range r.endpoint.Headers {
			header.Set(name, value)
		}
		if token != "" {
			r.c.secrets.addToken(token)
			header.Set("Authorization", "Bearer "+token)
		}
		maps.Copy(header, out.header)
		response, err := r.follow(ctx, out, header)
		if err != nil || out.quiet || (response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden) {
			return response, err
		}
		_ = response.Body.Close()
		challenge := plugin.Challenge{Status: response.StatusCode, Authenticate: response.Header.Values("WWW-Authenticate"), Sent: r.endpoint, Token: token}
		if renewed, err := r.config.Accounts.Challenged(ctx, seat, challenge, mayRenew); err != nil || !renewed || !mayRenew {
			refusal, worded := errors.AsType[*plugin.Error](err)
			if worded {
				return nil, &plugin.Error{Code: refusal.Code, Message: r.c.secrets.text(refusal.Message), NotExecuted: refusal.NotExecuted}
			}
			return nil, cmp.Or(err, error(serverFault("refused the credentials")))
		}
	}
}

// follow takes only those redirects that stay within the origin and say that the request is still to be made.
func (r *remote) follow(ctx context.Context, out outbound, header http.Header) (*http.Response, error) {
	for redirects := 0; ; redirects++ {
		response, err := r.roundTrip(ctx, out, header)
		if err != nil || response.StatusCode/100 != 3 {
			return response, err
		}
		next, err := response.Location()
		repeats := out.method == http.MethodGet || response.StatusCode == http.StatusTemporaryRedirect || response.StatusCode == http.StatusPermanentRedirect
		if err != nil || !repeats || redirects == maxRedirects {
			return response, nil
		}
		_ = response.Body.Close()
		if !r.within(next) {
			return nil, plugin.Errorf(plugin.CodeNetwork, "%s", r.c.secrets.text(fmt.Sprintf(
				"The MCP server redirects to %s://%.200s, where its credentials may not go. If that is its address now, install it with that URL.", next.Scheme, next.Host)))
		}
		out.url = next
	}
}

func (r *remote) within(other *url.URL) bool {
	origin := func(u *url.URL) string {
		return u.Scheme + " " + strings.ToLower(u.Hostname()) + " " + cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return origin(other) == origin(r.address)
}

func (r *remote) roundTrip(ctx context.Context, out outbound, header http.Header) (*http.Response, error) {
	if r.c.launch.Seat.Server.Named {
		ctx = egress.Named(ctx)
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request := (&http.Request{Method: out.method, URL: out.url, Header: header}).WithContext(ctx)
	if user := r.address.User; user != nil && header.Get("Authorization") == "" {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	if out.body != nil {
		// Without GetBody, net/http cannot send it a second time.
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(out.body)), int64(len(out.body))
	}
	response, err := r.config.Outside.RoundTrip(request)
	if err != nil {
		failure := r.failed("could not be reached: %v", err)
		if failure.NotExecuted = !connected.Load(); !failure.NotExecuted {
			failure = r.failed("did not answer: %v", err)
		}
		return nil, failure
	}
	return response, nil
}

// accepted sends a message to which only a status is due.
func (r *remote) accepted(ctx context.Context, out outbound, inSession bool) error {
	response, err := r.do(ctx, out)
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		return r.refusal(response, inSession)
	}
	if response.ContentLength > 0 {
		_, _ = io.CopyN(io.Discard, response.Body, maxRefusal) // so that the connection is used again
	}
	return response.Body.Close()
}

// later sends a message of the latest session in the background.
func (r *remote) later(address func(*agreement) outbound) {
	agreed := r.latest.Load()
	if agreed == nil {
		return
	}
	select {
	case r.posts <- struct{}{}:
		r.c.spawn(func() {
			defer func() { <-r.posts }()
			ctx, cancel := context.WithTimeout(r.c.life, lastRetry)
			defer cancel()
			out := address(agreed)
			out.quiet = true
			_ = r.accepted(ctx, out, false)
		})
	default:
	}
}

// bound returns a context for a response that may outlast ctx. It ends with ctx until detach is called.
func (r *remote) bound(ctx context.Context) (bounded context.Context, detach func() bool, end context.CancelFunc) {
	bounded, end = context.WithCancel(r.c.life)
	return bounded, context.AfterFunc(ctx, end), end
}

// unlessOver leaves it to connection.await to report that a request was given up, and to cancel it.
func (r *remote) unlessOver(ctx context.Context, err error) error {
	if ctx.Err() != nil || r.c.life.Err() != nil {
		return nil
	}
	return err
}

func (r *remote) close() {
	r.c.end(&plugin.ExitError{Reason: "the connection to its MCP server was closed"})
}
