package broker

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/files"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

const (
	// maxConcurrentFetches is how many of one process's requests are in flight; the rest queue.
	maxConcurrentFetches = 16
	maxRedirects         = 3
)

// Request is one HTTP request. Header names are lower-case.
type Request struct {
	Method string
	URL    *url.URL
	Header map[string]string
	Body   string
	// Form, if set, is sent in place of Body.
	Form *Form
	// Named is set when the owner named this host and port, which may then be private.
	Named bool
}

// Response is the answer to one Request. Header names are lower-case; the caller closes Body.
type Response struct {
	Status int
	Header map[string]string
	Body   io.ReadCloser
}

// Transport sends one request and follows no redirect. It refuses private addresses unless they are Named, and its
// errors, which a plugin may read, hold no header.
type Transport interface {
	Send(ctx context.Context, request Request) (*Response, error)
}

func (h *host) fetch(whole context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	input, err := decode[fetchInput](params)
	if err != nil {
		return nil, err
	}
	request, err := input.request(h.scope.Plugin.Manifest)
	if err != nil {
		return nil, err
	}
	audit.Target = request.URL.Hostname()

	if err := h.askForHost(whole, request.URL, input.CallID); err != nil {
		return nil, err
	}
	ctx, end, err := h.beginFetch(whole, request.URL, input.timeout())
	if err != nil {
		return nil, err
	}
	defer end()

	var ticket *files.SaveTicket
	if input.SaveTo != nil {
		if ticket, err = h.Files.SaveTicket(h.holder(), input.SaveTo.Token); err != nil {
			return nil, err
		}
	}
	exchange := exchange{host: h, accountID: input.AuthAccount, callID: input.CallID, maxRedirects: maxRedirects, redirectCode: plugin.CodeNetwork}
	if err := exchange.attachForm(ctx, &input, &request); err != nil {
		return nil, exchange.explain(ctx, err)
	}
	response, err := exchange.follow(ctx, request)
	if err != nil {
		return nil, exchange.explain(ctx, err)
	}
	defer response.Body.Close()
	var reply any
	if input.downloads() && response.Status/100 == 2 {
		reply, err = exchange.download(ctx, response, &input, ticket)
	} else {
		reply, err = readText(response, h.newReplyText(whole, ctx), exchange.redactor())
	}
	if err != nil {
		return nil, exchange.explain(ctx, err)
	}
	return reply, nil
}

// beginFetch waits for one of the process's places, and then starts the clock. end gives the place back.
func (h *host) beginFetch(whole context.Context, u *url.URL, timeout time.Duration) (_ context.Context, end func(), _ error) {
	select {
	case h.fetches <- struct{}{}:
	case <-whole.Done():
		return nil, nil, context.Cause(whole)
	}
	ctx, cancel := context.WithTimeoutCause(whole, timeout,
		plugin.Errorf(plugin.CodeTimeout, "%s did not answer within %s.", u.Hostname(), timeout.Round(time.Millisecond)))
	return ctx, func() {
		cancel()
		<-h.fetches
	}, nil
}

// redirectMode says what a fetch does with a redirect. The empty one follows it.
type redirectMode string

const (
	followRedirect redirectMode = "follow"
	refuseRedirect redirectMode = "error"
	returnRedirect redirectMode = "manual"
)

// exchange is one fetch on its way through redirects and a renewal.
type exchange struct {
	*host
	accountID    string
	callID       string
	redirect     redirectMode
	maxRedirects int
	// redirectCode is the format's name for a redirect that is one too many.
	redirectCode plugin.Code

	renewed bool
	// sent holds every credential used, which nothing handed to the plugin may repeat.
	sent []string
	// answeredBy is the URL of the last hop.
	answeredBy *url.URL
}

func (e *exchange) follow(ctx context.Context, request Request) (*Response, error) {
	for redirects := 0; ; redirects++ {
		request.URL.Host = strings.ToLower(request.URL.Host)
		var err error
		if request.Named, err = e.allow(ctx, request.URL, e.callID); err != nil {
			if redirects > 0 {
				err = plugin.Errorf(plugin.CodePermissionDenied, "The service redirected the request, and the redirect was not followed. %v", err)
			}
			return nil, err
		}
		response, err := e.send(ctx, request)
		if err != nil {
			return nil, err
		}
		location := response.Header["location"]
		if location == "" || e.redirect == returnRedirect || !slices.Contains([]int{301, 302, 303, 307, 308}, response.Status) {
			e.answeredBy = request.URL
			return response, nil
		}
		_ = response.Body.Close()
		switch {
		case e.redirect == refuseRedirect:
			return nil, plugin.Errorf(e.redirectCode, `The service redirected the request, and redirect is "error".`)
		case redirects == e.maxRedirects:
			return nil, plugin.Errorf(e.redirectCode, "The service redirected the request more than %d times.", e.maxRedirects)
		}
		from := request.URL
		if request.URL, err = from.Parse(location); err != nil {
			return nil, plugin.Errorf(plugin.CodeNetwork, "The service redirected the request to an invalid URL.")
		}
		if request.URL.Scheme != from.Scheme || !strings.EqualFold(request.URL.Host, from.Host) {
			delete(request.Header, "authorization")
			delete(request.Header, "cookie")
		}
		if (response.Status == 303 && request.Method != "HEAD") || (response.Status < 303 && request.Method == "POST") {
			request.Method, request.Body, request.Form = "GET", "", nil
			delete(request.Header, "content-type")
		}
	}
}

// send sends one hop with the credentials of its host. After a 401, which means that nothing was
// done, only this hop is repeated, and only with a renewed token.
func (e *exchange) send(ctx context.Context, request Request) (*Response, error) {
	for {
		if err := e.Authority.RequireCurrent(ctx); err != nil {
			return nil, err
		}
		injected, err := e.Accounts.Inject(ctx, e.scope, request.URL, e.accountID)
		if err != nil {
			return nil, err
		}
		signed := request
		signed.Header = maps.Clone(request.Header)
		for _, one := range injected {
			signed.Header[strings.ToLower(one.Header)] = one.HeaderValue
			e.sent = append(e.sent, one.Values...)
		}
		response, err := e.Transport.Send(ctx, signed)
		if err != nil {
			return nil, err
		}
		again, err := e.judge(ctx, response.Status, injected)
		if !again && err == nil {
			return response, nil
		}
		_ = response.Body.Close()
		if err != nil {
			return nil, err
		}
		e.renewed = true
	}
}

// judge records what a status says of the credentials, and reports whether to send again.
func (e *exchange) judge(ctx context.Context, status int, injected []setup.Injected) (again bool, err error) {
	if status == 401 {
		return setup.Refused(ctx, injected, !e.renewed)
	}
	if status < 300 {
		// The request has had its effect, so its reply must arrive even if this note cannot be stored.
		if err := setup.Accepted(ctx, injected); err != nil {
			e.Broker.Log.ErrorContext(ctx, "could not note that a secret works again", "plugin", e.scope.Plugin.ID, "error", err)
		}
	}
	return false, nil
}

// sentCredentials keeps a redactor for the next fetch, which mostly sends the same.
type sentCredentials struct {
	values   []string
	redactor *setup.Redactor
}

func (e *exchange) redactor() *setup.Redactor {
	if len(e.sent) == 0 {
		return setup.NewRedactor()
	}
	last := e.lastSent.Load()
	if last == nil || !slices.Equal(last.values, e.sent) {
		last = &sentCredentials{e.sent, setup.NewRedactor(e.sent...)}
		e.lastSent.Store(last)
	}
	return last.redactor
}

func (e *exchange) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if coded, ok := errors.AsType[*plugin.Error](err); ok {
		return plugin.Errorf(coded.Code, "%s", e.redactor().Redact(coded.Message))
	}
	return err
}
