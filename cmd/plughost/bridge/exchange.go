package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"plughost/handlers/edge"
	"plughost/server/sse"
)

const (
	// maxReply is above any result that the host passes on, once that is quoted as text.
	maxReply = 256 << 20
	// maxRefusal is ample for an error.
	maxRefusal         = 64 << 10
	codeHeaderMismatch = -32020
)

// roundTrip makes one HTTP request, and follows no redirect. m is nil for one without a body.
func (b *bridge) roundTrip(ctx context.Context, method string, route *Route, m *message, session *handshake) (*http.Response, error) {
	var body io.Reader
	if m != nil {
		body = strings.NewReader(m.text)
	}
	request, err := http.NewRequestWithContext(context.WithValue(ctx, routeKey{}, route), method, route.URL+b.Path, body)
	if err != nil {
		return nil, err
	}
	header := request.Header
	header.Set("Authorization", "Bearer "+route.Token)
	header.Set("Plughost-Session", route.Session)
	header.Set("Accept", "application/json, text/event-stream")
	header.Set("Content-Type", "application/json")
	if b.OpenLink != nil {
		header.Set("Plughost-Opens-Links", "1")
	}
	if m != nil && m.revision != "" {
		b.params.describe(header, m)
	} else if session != nil {
		header.Set("Mcp-Protocol-Version", session.revision)
		if session.id != "" {
			header.Set("Mcp-Session-Id", session.id)
		}
	}
	return b.transport.RoundTrip(request)
}

// exchange sends a message and hands over each message of the reply. If it fails, no response was handed over.
func (b *bridge) exchange(ctx context.Context, m *message, take func(text string)) error {
	session := b.session.current()
	_, err := b.attempt(ctx, m, session, take)
	refused, ok := errors.AsType[*refusedError](err)
	switch {
	case !ok:
		return err
	case refused.sessionEnded() && session != nil && m.revision == "":
		if session, err = b.renew(ctx, session); err != nil {
			return err
		}
	case refused.fault != nil && refused.fault.Code == codeHeaderMismatch && m.method == "tools/call" && m.revision != "":
		b.listTools(ctx, m)
	default:
		return err
	}
	_, err = b.attempt(ctx, m, session, take)
	return err
}

func (b *bridge) attempt(ctx context.Context, m *message, session *handshake, take func(text string)) (http.Header, error) {
	response, err := b.send(ctx, m, session)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, refusalIn(response)
	}
	answered := len(m.ids) == 0
	if isStream(response) {
		readEvents(response.Body, func(text string) {
			answered = answered || isResponse(text)
			take(text)
		})
	} else {
		body := edge.Buffer()
		defer edge.Recycle(body)
		if _, err = body.ReadFrom(http.MaxBytesReader(nil, response.Body, maxReply)); err == nil && isJSON(response) && body.Len() > 0 {
			answered = true
			take(body.String())
		}
	}
	if answered {
		return response.Header, nil
	}
	if err == nil {
		err = io.ErrUnexpectedEOF
	}
	return nil, lost(err)
}

// readEvents hands over each message of a stream, until it ends.
func readEvents(stream io.Reader, take func(text string)) {
	for event := range sse.Events(stream, maxReply, &sse.Position{}) {
		if event.Name == "message" && event.Tail == nil {
			take(string(event.Data))
		}
	}
}

func isStream(response *http.Response) bool {
	return strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
}

func isJSON(response *http.Response) bool {
	return strings.HasPrefix(response.Header.Get("Content-Type"), "application/json")
}

// refusedError is an HTTP error. fault is set if it came as a JSON-RPC error.
type refusedError struct {
	status int
	text   string
	fault  *jsonrpc.Error
}

func refusalIn(response *http.Response) *refusedError {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusal))
	refused := &refusedError{status: response.StatusCode, text: gjson.GetBytes(body, "message").Str}
	var reply struct{ Error *jsonrpc.Error }
	switch {
	case json.Unmarshal(body, &reply) == nil && reply.Error != nil:
		refused.text, refused.fault = reply.Error.Message, reply.Error
	case refused.status == http.StatusUnauthorized:
		refused.text = ErrTokenRefused.Error()
	case refused.text == "":
		refused.text = fmt.Sprintf("the host answered %s: %.200s", response.Status, strings.TrimSpace(string(body)))
	}
	return refused
}

// ErrTokenRefused says what to do about a token that was revoked.
var ErrTokenRefused = errors.New("the host no longer accepts this client's token; the user can run `plughost connect` again, or delete the token's file")

func (r *refusedError) Error() string { return r.text }

func (r *refusedError) Unwrap() error {
	if r.fault == nil {
		return nil
	}
	return r.fault
}

func (r *refusedError) sessionEnded() bool { return r.status == http.StatusNotFound && r.fault == nil }
