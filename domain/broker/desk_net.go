package broker

import (
	"cmp"
	"context"
	"encoding/base64"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

const (
	// The format's.
	usualNetTimeout = 15 * time.Second
	maxNetRedirects = 5

	// The format has no limits. These leave room for signed requests, and keep a reply within what a script can hold.
	maxNetURLBytes    = 16 << 10
	maxNetHeaders     = 64
	maxNetHeaderValue = 16 << 10
	maxNetBody        = 16 << 20
)

var redirectModes = []redirectMode{followRedirect, refuseRedirect, returnRedirect}

type netInput struct {
	URL    string `json:"url"`
	Method string `json:"method"`
	// Scripts pass numbers as header values too.
	Headers      map[string]jsontext.Value `json:"headers"`
	Body         string                    `json:"body"`
	TimeoutMs    float64                   `json:"timeoutMs"`
	Redirect     redirectMode              `json:"redirect"`
	ResponseType string                    `json:"responseType"`
}

func (in netInput) target() string { return siteOf(in.URL) }

func (in netInput) request() (Request, error) {
	request := Request{Method: strings.ToUpper(cmp.Or(in.Method, "GET")), Header: map[string]string{}, Body: in.Body}
	switch {
	case !isToken(request.Method) || slices.Contains([]string{"CONNECT", "TRACE"}, request.Method):
		return request, invalid("method must be an HTTP method other than CONNECT and TRACE.")
	case in.Redirect != "" && !slices.Contains(redirectModes, in.Redirect):
		return request, invalid("redirect must be follow, error or manual.")
	case !slices.Contains([]string{"", "text", "base64"}, in.ResponseType):
		return request, invalid("responseType must be text or base64.")
	case in.Body != "" && (request.Method == "GET" || request.Method == "HEAD"):
		return request, invalid("A %s request cannot have a body.", request.Method)
	case len(in.URL) > maxNetURLBytes || len(in.Headers) > maxNetHeaders || len(in.Body) > maxNetBody:
		return request, plugin.Errorf(plugin.CodeTooLarge,
			"A request may have a url of %d KiB, %d headers and a body of %d MiB.", maxNetURLBytes>>10, maxNetHeaders, maxNetBody>>20)
	}
	var err error
	if request.URL, err = url.Parse(strings.TrimSpace(in.URL)); err != nil || !onTheWeb(request.URL) {
		return request, invalid("url must be an absolute http or https URL, with no user name.")
	}
	request.URL.RawQuery = escapeLikeBrowser(request.URL.RawQuery)
	for name, raw := range in.Headers {
		value, err := decode[string](raw)
		if kind := raw.Kind(); kind == '0' || kind == 't' || kind == 'f' {
			value, err = string(raw), nil
		}
		if err != nil || !isToken(name) || len(value) > maxNetHeaderValue || !oneLine(value) {
			return request, invalid("The header %q needs a valid name, and one line of at most %d KiB.", setup.Clip(name), maxNetHeaderValue>>10)
		}
		if name = strings.ToLower(name); !ofTheConnection(name) {
			request.Header[name] = value
		}
	}
	return request, nil
}

// isToken reports whether text can be a method or a header's name.
func isToken(text string) bool {
	return text != "" && len(text) <= maxHeaderName &&
		!strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) })
}

func (in netInput) timeout() time.Duration {
	if in.TimeoutMs <= 0 {
		return usualNetTimeout
	}
	return time.Duration(min(in.TimeoutMs, float64(maxTransferTimeout.Milliseconds())) * float64(time.Millisecond))
}

// netFetch is for a plugin that holds its own credentials, and so sets and sees the headers that carry them.
func (h *host) netFetch(whole context.Context, in netInput) (any, error) {
	request, err := in.request()
	if err != nil {
		return nil, err
	}
	ctx, end, err := h.beginFetch(whole, request.URL, in.timeout())
	if err != nil {
		return nil, err
	}
	defer end()
	exchange := exchange{host: h, redirect: in.Redirect, maxRedirects: maxNetRedirects, redirectCode: codeUnavailable}
	response, err := exchange.follow(ctx, request)
	if err != nil {
		return nil, exchange.explain(ctx, err)
	}
	defer response.Body.Close()
	body := h.newReplyText(whole, ctx)
	size, err := io.Copy(body, io.LimitReader(response.Body, maxNetBody+1))
	switch {
	case err != nil:
		return nil, exchange.explain(ctx, plugin.Errorf(plugin.CodeNetwork, "The reply was cut off: %v", err))
	case size > maxNetBody:
		return nil, plugin.Errorf(plugin.CodeTooLarge, "The reply (status %d) is larger than %d MiB.", response.Status, maxNetBody>>20)
	}
	reply := map[string]any{"status": response.Status, "headers": response.Header, "bodyText": strings.TrimPrefix(body.text.String(), "\uFEFF")}
	if in.ResponseType == "base64" {
		reply["bodyText"], reply["bodyBase64"] = "", base64.StdEncoding.EncodeToString([]byte(body.text.String()))
	}
	return reply, nil
}
