package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/tidwall/gjson"

	"plughost"
)

// M is a JSON object.
type M = map[string]any

var transport = &http.Transport{MaxIdleConnsPerHost: 64, TLSClientConfig: TrustHosts}

// Contract returns openapi.yaml, parsed and checked.
var Contract = sync.OnceValue(func() *openapi3.T {
	contract, err := openapi3.NewLoader().LoadFromData(plughost.OpenAPI)
	if err == nil {
		err = contract.Validate(context.Background())
	}
	if err != nil {
		panic(err)
	}
	return contract
})

var routes = sync.OnceValue(func() routers.Router {
	contract := *Contract()
	contract.Servers = nil
	router, err := legacy.NewRouter(&contract)
	if err != nil {
		panic(err)
	}
	return router
})

// Client uses the REST API with one token. Every response is held to openapi.yaml.
type Client struct {
	Token  string
	Header http.Header
	host   *Host
}

// As returns a client with that token.
func (h *Host) As(token string) *Client { return &Client{Token: token, Header: http.Header{}, host: h} }

// NewAgent returns a client with a new agent token under the ceiling, which may be nil.
func (h *Host) NewAgent(ceiling M) *Client {
	h.t.Helper()
	request := M{"role": "agent"}
	if ceiling != nil {
		request["ceiling"] = ceiling
	}
	return h.As(h.OK("POST", "/v1/tokens", request).Text("token"))
}

// NewViewer returns a client with a new viewer token.
func (h *Host) NewViewer() *Client {
	h.t.Helper()
	return h.As(h.OK("POST", "/v1/tokens", M{"role": "viewer"}).Text("token"))
}

// JSON is a document that tests read by gjson paths.
type JSON struct{ gjson.Result }

// Parse wraps JSON text.
func Parse(text string) JSON { return JSON{gjson.Parse(text)} }

// Text returns the value at a path, as text.
func (j JSON) Text(path string) string { return j.Get(path).String() }

// Expect fails the test unless each path, in pairs with its text, has that text.
func (j JSON) Expect(t testing.TB, pathsAndTexts ...string) JSON {
	t.Helper()
	for i := 0; i < len(pathsAndTexts); i += 2 {
		if got, want := j.Text(pathsAndTexts[i]), pathsAndTexts[i+1]; got != want {
			t.Fatalf("%s is %.500q, want %.500q, in %.3000s", pathsAndTexts[i], got, want, j.Raw)
		}
	}
	return j
}

// Says fails the test unless the text at path holds every phrase.
func (j JSON) Says(t testing.TB, path string, phrases ...string) JSON {
	t.Helper()
	Contains(t, j.Text(path), phrases...)
	return j
}

// Contains fails the test unless text holds every phrase.
func Contains(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%.3000q does not say %q", text, phrase)
		}
	}
}

// Reply is a response, or the error that came instead.
type Reply struct {
	JSON
	Body   string
	Status int
	Header http.Header
	Err    error
}

// Fails ends the test unless the reply is that error.
func (r Reply) Fails(t testing.TB, status int, code string) Reply {
	t.Helper()
	if r.Status != status || r.Text("errorCode") != code {
		t.Fatalf("got %d %.2000s (%v), want %d %s", r.Status, r.Body, r.Err, status, code)
	}
	return r
}

// Do sends body: bytes or a string as they are, and anything else as JSON.
func (c *Client) Do(method, path string, body any) Reply {
	return c.DoContext(context.Background(), method, path, body)
}

// OK is Do for a request that must succeed.
func (c *Client) OK(method, path string, body any) Reply {
	c.host.t.Helper()
	reply := c.Do(method, path, body)
	if reply.Status/100 != 2 {
		c.host.t.Fatalf("%s %s: %d %.2000s (%v)", method, path, reply.Status, reply.Body, reply.Err)
	}
	return reply
}

// Get reads a resource that must exist.
func (c *Client) Get(path string) Reply {
	c.host.t.Helper()
	return c.OK("GET", path, nil)
}

// DoContext is Do for a request that the test may withdraw.
func (c *Client) DoContext(ctx context.Context, method, path string, body any) Reply {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	response, err := c.Send(ctx, method, path, body)
	if err != nil {
		return Reply{Err: err}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if _, benchmark := c.host.t.(*testing.B); !benchmark {
		_, _ = fmt.Fprintln(&c.host.seen, response.Header, string(text))
		if err == nil { // A host that is killed may have sent a part.
			c.validate(response, text)
		}
	}
	return Reply{JSON: Parse(string(text)), Body: string(text), Status: response.StatusCode, Header: response.Header, Err: err}
}

// Send returns as soon as the response's header has come.
func (c *Client) Send(ctx context.Context, method, path string, body any) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.host.URL+path, bytes.NewReader(encode(body)))
	if err != nil {
		return nil, err
	}
	request.Header, request.Host = c.Header.Clone(), c.Header.Get("Host")
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	return transport.RoundTrip(request)
}

func encode(body any) []byte {
	switch body := body.(type) {
	case nil:
		return nil
	case []byte:
		return body
	case string:
		return []byte(body)
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		panic(err)
	}
	return encoded
}

func (c *Client) validate(response *http.Response, body []byte) {
	route, params, err := routes().FindRoute(response.Request)
	if err != nil || !strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") || route.Path == "/callback" {
		return
	}
	err = openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: response.Request, Route: route, PathParams: params},
		Status:                 response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
	if err != nil {
		c.host.t.Errorf("%s %s breaks the contract: %v", response.Request.Method, route.Path, err)
	}
}

// Call calls a tool in the token's default session.
func (c *Client) Call(pluginID, tool string, args any) Reply {
	return c.Do("POST", "/v1/calls", M{"ghost_id": pluginID, "tool": tool, "args": args})
}

// NewSession returns the id of a session with those settings.
func (c *Client) NewSession(settings M) string {
	c.host.t.Helper()
	return c.OK("POST", "/v1/sessions", settings).Text("id")
}

// Pending is a call under way.
type Pending struct {
	SessionID string
	// Withdraw closes its connection.
	Withdraw func()
	Done     chan Reply
	t        testing.TB
}

// Begin starts a call in a new interactive session.
func (c *Client) Begin(pluginID, tool string, args any) *Pending {
	c.host.t.Helper()
	return c.BeginCall(M{"ghost_id": pluginID, "tool": tool, "args": args, "session_id": c.NewSession(M{"surface": "interactive"})})
}

// BeginCall starts the call that request describes.
func (c *Client) BeginCall(request M) *Pending {
	ctx, withdraw := context.WithCancel(context.Background())
	sessionID, _ := request["session_id"].(string)
	p := &Pending{SessionID: sessionID, Withdraw: withdraw, Done: make(chan Reply, 1), t: c.host.t}
	go func() { p.Done <- c.DoContext(ctx, "POST", "/v1/calls", request) }()
	return p
}

// Wait returns the call's reply.
func (p *Pending) Wait() Reply {
	p.t.Helper()
	return Await(p.t, p.Done)
}
