package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"plughost/e2e/harness"
)

// framedPage acts as a browser that shows a plugin's page.
type framedPage struct {
	t      *testing.T
	h      *harness.Host
	url    *url.URL
	header http.Header
}

func openFramed(t *testing.T, h *harness.Host, minter *harness.Client, pluginID string) framedPage {
	t.Helper()
	return frameAt(t, h, minter.OK("POST", "/v1/plugins/"+pluginID+"/pages", M{"page": "settings"}))
}

func frameAt(t *testing.T, h *harness.Host, opened harness.Reply) framedPage {
	t.Helper()
	address, err := url.Parse(opened.Text("url"))
	harness.Must(t, err)
	return framedPage{t, h, address, http.Header{"Host": {address.Host}, "Referer": {address.String()}}}
}

func (p framedPage) origin() string { return p.url.Scheme + "://" + p.url.Host }

func (p framedPage) with(name, value string) framedPage {
	p.header = p.header.Clone()
	p.header.Set(name, value)
	return p
}

func (p framedPage) do(method, path string, body any) harness.Reply {
	client := p.h.As("")
	client.Header = p.header
	return client.Do(method, path, body)
}

func (p framedPage) load() harness.Reply { return p.do("GET", p.url.RequestURI(), nil) }

func (p framedPage) expectRefused() {
	p.t.Helper()
	p.do("GET", "/kv", nil).Fails(p.t, 403, "PERMISSION_DENIED")
}

// pageSocket is the socket that carries a page's BroadcastChannel.
type pageSocket struct {
	t    *testing.T
	ctx  context.Context
	conn *websocket.Conn
}

func (p framedPage) dial() (pageSocket, error) { return p.dialPath("channels") }

func (p framedPage) dialPath(name string) (pageSocket, error) {
	ctx, cancel := context.WithTimeout(context.Background(), harness.Patience)
	p.t.Cleanup(cancel)
	//nolint:bodyclose // The library closes it.
	conn, _, err := websocket.Dial(ctx, p.h.URL+"/__plughost__/"+name+"?"+p.url.RawQuery,
		&websocket.DialOptions{HTTPClient: harness.HTTPClient, Host: p.url.Host, HTTPHeader: http.Header{"Origin": {p.origin()}}})
	if err == nil {
		p.t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return pageSocket{p.t, ctx, conn}, err
}

func (p framedPage) socket() pageSocket {
	p.t.Helper()
	socket, err := p.dial()
	harness.Must(p.t, err)
	return socket
}

func (s pageSocket) post(text string) {
	s.t.Helper()
	harness.Must(s.t, s.conn.Write(s.ctx, websocket.MessageText, []byte(text)))
}

func (s pageSocket) next() harness.JSON {
	s.t.Helper()
	_, text, err := s.conn.Read(s.ctx)
	harness.Must(s.t, err)
	return harness.Parse(string(text))
}

// awaitEnd returns the status with which the host closed the socket.
func (s pageSocket) awaitEnd() websocket.StatusCode {
	s.t.Helper()
	_, text, err := s.conn.Read(s.ctx)
	if err == nil || s.ctx.Err() != nil {
		s.t.Fatalf("the socket is still open: %s %v", text, err)
	}
	return websocket.CloseStatus(err)
}

// echoingGhost answers each message on the channel "talk".
func echoingGhost(id string) harness.Ghost {
	g := probe(id)
	return g.WithFile("main.js", g.Files["main.js"]+`
		const talk = new BroadcastChannel("talk");
		talk.onmessage = ({ data }) => talk.postMessage({ heard: data });`)
}

func TestPageIsServedWithItsPolicyAndAdditions(t *testing.T) {
	h := start(t)
	const page = "<!doctype html><html><head><TITLE>Mine</TITLE></head><body>é</body></html>"
	h.Install(probe("p").With(M{"settingsHeight": 320}).WithFile("settings.html", page).WithFile("a b.css", "p{}"))
	opened := h.OK("POST", "/v1/plugins/p/pages", M{"page": "settings", "theme": "dark"}).Expect(t, "height", "320")
	p := openFramed(t, h, h.Client, "p")
	expectEqual(t, "the renewed address", openFramed(t, h, h.Client, "p").url.String(), p.url.String())
	harness.Contains(t, h.Get("/").Header.Get("Content-Security-Policy"), "frame-src http://*.localhost:"+p.url.Port())

	loaded := p.load()
	harness.Contains(t, loaded.Body, "<!doctype html><html><head><style>", "color-scheme:light dark", "</script><TITLE>Mine</TITLE></head><body>é")
	harness.Contains(t, loaded.Header.Get("Content-Security-Policy"),
		"default-src 'self';", "connect-src 'self' https://api.example.com https://auth", "frame-ancestors "+h.URL+";")
	harness.Contains(t, p.do("GET", strings.TrimPrefix(opened.Text("url"), p.origin()), nil).Body, "color-scheme:dark")
	expectEqual(t, "the fetched page", p.with("Sec-Fetch-Mode", "cors").load().Body, page)
	expectEqual(t, "the style's address", p.do("GET", "/a%20b.css?v=1", nil).Header.Get("Location"), p.origin()+"/a%20b.css?v=1&"+p.url.RawQuery)
	detail := h.Get("/v1/plugins/p").Expect(t, "state", "off", "panel", "")
	expectEqual(t, "whether the detail lists a page with no title", detail.Get("settingsPage").Exists(), true)

	h.Do("POST", "/v1/plugins/p/pages", M{"page": "panel"}).Fails(t, 404, "NOT_FOUND").Says(t, "message", "no panel")
	h.NewAgent(nil).Do("POST", "/v1/plugins/p/pages", M{"page": "settings"}).Fails(t, 403, "PERMISSION_DENIED")
}

func TestPageOriginNeedsItsOwnCapabilityAndServesNothingElse(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	h.Install(probe("q").WithFile("only-q.txt", "q"))
	p, q := openFramed(t, h, h.Client, "p"), openFramed(t, h, h.Client, "q")
	expectEqual(t, "the write", p.do("PUT", "/kv", M{"mine": 1}).Status, 204)
	expectEqual(t, "the other's settings", q.do("GET", "/kv", nil).Body, "{}")

	for _, path := range []string{"/kv", "/wake", "/settings.html", "/ghost.json", "/__plughost__/channels", "/kv?" + q.url.RawQuery} {
		p.with("Referer", "").with("Authorization", "Bearer "+h.Token).do("GET", path, nil).Fails(t, 403, "PERMISSION_DENIED")
	}
	p.with("Referer", q.url.String()).expectRefused()
	p.with("Referer", q.origin()+p.url.RequestURI()).expectRefused()
	p.with("Origin", q.origin()).expectRefused()
	p.with("Origin", "null").expectRefused()
	p.with("Service-Worker", "script").expectRefused()

	for _, path := range []string{"/", "/v1/plugins", "/mcp", "/docs", "/index.html", "/only-q.txt"} {
		expectEqual(t, path, p.with("Authorization", "Bearer "+h.Token).do("GET", path, nil).Status, 404)
	}
	expectEqual(t, "a path out of the package", p.do("GET", "/%2e%2e/x.html", nil).Status, 403)
	fromPage := h.As(h.Token)
	fromPage.Header.Set("Origin", p.origin())
	fromPage.Do("GET", "/v1/plugins", nil).Fails(t, 403, "PERMISSION_DENIED")
}

func TestPageCapabilityEndsWithItsTokenOrInstallation(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	issued := h.OK("POST", "/v1/tokens", M{"role": "owner"})
	revoked, kept := openFramed(t, h, h.As(issued.Text("token")), "p"), openFramed(t, h, h.Client, "p")
	revokedSocket, keptSocket := revoked.socket(), kept.socket()
	h.OK("DELETE", "/v1/tokens/"+issued.Text("id"), nil)
	revoked.expectRefused()
	revokedSocket.awaitEnd()

	h.Install(probe("p").With(M{"version": "2"}).WithFile("settings.html", "second"))
	harness.Contains(t, kept.load().Body, "second")

	h.OK("DELETE", "/v1/plugins/p", nil)
	keptSocket.awaitEnd()
	h.Install(probe("p"))
	kept.expectRefused()
	fresh := openFramed(t, h, h.Client, "p")
	if fresh.origin() == kept.origin() {
		t.Fatal("a new installation inherited the origin, and with it the browser's storage")
	}

	freshSocket := fresh.socket()
	h.Restart()
	freshSocket.awaitEnd()
	fresh.expectRefused()
	expectEqual(t, "the origin after a restart", openFramed(t, h, h.Client, "p").origin(), fresh.origin())
}

func TestSavingOnAPageCompletesAWaitingCall(t *testing.T) {
	h := start(t)
	h.Install(probe("p", key("token")).Requiring([]any{"secret:token"}, []any{M{"kv": "region", "label": "Region"}}))
	console := h.Watch()
	call := h.NewAgent(nil).Begin("p", "echo", M{"mark": "x"})
	card := console.CardFor(call)

	p := openFramed(t, h, h.Client, "p")
	expectEqual(t, "the secret's write", p.do("PUT", "/secrets/token", M{"value": secret}).Status, 204)
	console.Updated(card, "steps.0.phase", "satisfied")
	h.Get("/v1/plugins/p").Expect(t, "state", "off")
	p.do("PUT", "/kv", M{"region": "north"})
	call.Wait().Expect(t, "result.mark", "x")
	expectRan(t, h, `["x"]`)
	p.do("GET", "/secrets", nil).Expect(t, "0.saved", "true")
	h.AssertNoLeak(secret)
}

func TestWakeReportsTheScriptsState(t *testing.T) {
	h := start(t)
	g := probe("p")
	h.Install(g.WithFile("main.js", `globalThis.woken = fetch("/wake").then((reply) => reply.json());`+g.Files["main.js"]))
	p := openFramed(t, h, h.Client, "p")
	p.do("POST", "/wake", nil).Expect(t, "state", "running")
	h.Get("/v1/plugins/p").Expect(t, "state", "running")
	h.Call("p", "run", M{"code": "return woken"}).Expect(t, "result.state", "running")
	h.OK("POST", "/v1/plugins/p/disable", nil)
	p.do("GET", "/wake", nil).Expect(t, "state", "off")

	h.Install(probe("broken").WithFile("main.js", `throw new Error("no")`))
	broken := openFramed(t, h, h.Client, "broken")
	for _, state := range []string{"crashed", "crashed", "fused", "fused"} {
		broken.do("GET", "/wake", nil).Expect(t, "state", state)
	}
}

func TestBroadcastsJoinPagesToTheirOwnScript(t *testing.T) {
	h := start(t)
	h.Install(echoingGhost("p"))
	h.Install(echoingGhost("q"))
	h.Watch()
	p := openFramed(t, h, h.Client, "p")
	first, second, other := p.socket(), p.socket(), openFramed(t, h, h.Client, "q").socket()

	first.post(`{"channel":"talk","data":"` + secret + `"}`)
	first.next().Expect(t, "channel", "talk", "data.heard", secret)
	second.next().Expect(t, "data.heard", secret)
	other.post(`{"channel":"talk","data":"own"}`)
	other.next().Expect(t, "data.heard", "own")

	h.Call("p", "run", M{"code": `talk.postMessage("x".repeat(300_000)); for (let i = 0; i < 500; i++) talk.postMessage(i)`})
	for i := range 500 {
		first.next().Expect(t, "data", fmt.Sprint(i))
	}
	h.AssertNoLeak(secret)
}

func TestBroadcastsAreBounded(t *testing.T) {
	h := start(t)
	h.Install(echoingGhost("p"))
	h.Install(echoingGhost("q"))
	p := openFramed(t, h, h.Client, "p")
	for _, bad := range []string{`{`, `[]`, `{"data":1}`, `{"channel":1}`} {
		socket := p.socket()
		socket.post(bad)
		expectEqual(t, "the status after "+bad, socket.awaitEnd(), websocket.StatusUnsupportedData)
	}
	socket := p.socket()
	socket.post(`{"channel":"talk","data":"` + strings.Repeat("x", 256<<10) + `"}`)
	expectEqual(t, "the status after a long message", socket.awaitEnd(), websocket.StatusMessageTooBig)
	h.Get("/v1/plugins/p").Expect(t, "state", "off")

	q := openFramed(t, h, h.Client, "q")
	for range 16 {
		q.socket()
	}
	_, err := q.dial()
	harness.Contains(t, fmt.Sprint(err), "429")
}

func TestPagesBehindAPublicURLNeedAPagesDomain(t *testing.T) {
	remotely := func(h *harness.Host, host string) *harness.Client {
		client := h.As(h.Token)
		client.Header.Set("Host", host)
		return client
	}
	h := start(t, "--public-url", "https://host.example.com:8443")
	h.Install(probe("p"))
	for host, advice := range map[string]string{"host.example.com:8443": "--pages-domain", "localhost:1": "--public-url http://localhost:1"} {
		remotely(h, host).Do("POST", "/v1/plugins/p/pages", M{"page": "settings"}).Fails(t, 503, "NOT_AVAILABLE").Says(t, "message", advice)
	}
	expectEqual(t, "the page over loopback", openFramed(t, h, h.Client, "p").load().Status, 200)

	h = harness.Start(t, "--public-url", "https://host.example.com:8443", "--pages-domain", "Pages.example.net")
	h.Install(probe("p", key("token")))
	p := openFramed(t, h, remotely(h, "host.example.com:8443"), "p")
	expectEqual(t, "the origin", p.url.Scheme+p.url.Host[32:], "https.pages.example.net:8443")
	harness.Contains(t, p.load().Header.Get("Content-Security-Policy"), "frame-ancestors https://host.example.com:8443;")
	harness.Contains(t, h.Get("/").Header.Get("Content-Security-Policy"), "frame-src https://*.pages.example.net:8443")
	p.with("X-Forwarded-Proto", "http").do("PUT", "/secrets/token", M{"value": secret}).Fails(t, 403, "PERMISSION_DENIED").Says(t, "message", "HTTPS")
	expectEqual(t, "the write over HTTPS", p.with("X-Forwarded-Proto", "https").do("PUT", "/secrets/token", M{"value": secret}).Status, 204)

	h.Stop()
	for _, bad := range []string{"*.example.com", "https://example.com", "example.com:80", "127.0.0.1", "a; script-src *"} {
		harness.Contains(t, h.CLI("serve", "--addr", "127.0.0.1:0", "--pages-domain", bad).Stderr, "--pages-domain", "must be a DNS name")
	}
}
