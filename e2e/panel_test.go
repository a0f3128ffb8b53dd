package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"plughost/e2e/harness"
)

const panelScript = `
const heard = [];
module.exports.onPanelInvoke = async (channel, payload) => {
  if (channel === "fail") throw Object.assign(new Error("out of paper"), { code: "NO_PAPER" });
  if (channel === "length") return payload.text.length;
  if (channel === "hear") return heard.push(payload.n) && heard;
  return { id: pi.plugin.getId(), channel, payload };
};
`

func panelPlugin(id string, permissions ...string) harness.Ghost {
	return harness.PI(id, panelScript, append(permissions, "ui.panel", "ui.view")...).With(M{
		"ui":          M{"panel": "pages/panel.html", "height": 400},
		"net":         M{"domains": []string{"api.example.com"}},
		"contributes": M{"views": []M{{"id": "list", "title": "List", "entry": "pages/list.html"}}},
	}).WithFile("pages/panel.html", "<!doctype html><script>own()</script>").WithFile("pages/list.html", "<p>list").WithFile("kv", "a file")
}

func openBridged(t *testing.T, h *harness.Host, pluginID string, request M) framedPage {
	t.Helper()
	return frameAt(t, h, h.OK("POST", "/v1/plugins/"+pluginID+"/pages", request))
}

func (p framedPage) bridge() pageSocket {
	p.t.Helper()
	socket, err := p.dialPath("bridge")
	harness.Must(p.t, err)
	return socket
}

func (s pageSocket) invoke(channel, payload string) harness.JSON {
	s.t.Helper()
	s.post(fmt.Sprintf(`{"id": 7, "channel": %q, "payload": %s}`, channel, payload))
	return s.next().Expect(s.t, "id", "7")
}

func TestPanelBridgeReachesTheHostAndThePlugin(t *testing.T) {
	t.Parallel()
	h := harness.Start(t)
	h.Install(panelPlugin("demo.a"))
	h.Install(panelPlugin("demo.b", "clipboard.write"))
	events := h.Watch()
	bridge := openBridged(t, h, "demo.a", M{"page": "panel"}).bridge()

	bridge.invoke("ui.showToast", `{"message": "saved"}`).Expect(t, "value.ok", "true")
	events.Next("ui.notify", "pluginId", "demo.a", "text", "saved")
	bridge.invoke("clipboard.writeText", `{"text": "x", "pluginId": "demo.b"}`).Expect(t, "error.errorCode", "PERMISSION_DENIED")
	bridge.invoke("fail", `{}`).Expect(t, "error.errorCode", "NO_PAPER", "error.message", "out of paper")
	for _, channel := range []string{"notes.sync", "fs.remove", "plugin.setSettings", "contribute", "origin"} {
		bridge.invoke(channel, `{"a": 1}`).Expect(t, "value.id", "demo.a", "value.channel", channel, "value.payload.a", "1")
	}

	for n := range 5 {
		bridge.post(fmt.Sprintf(`{"id": %d, "channel": "hear", "payload": {"n": %d}}`, n, n))
	}
	for range 5 {
		bridge.next()
	}
	bridge.invoke("hear", `{"n": 5}`).Expect(t, "value", "[0,1,2,3,4,5]")

	bridge.post(`{"channel": 1}`)
	if status := bridge.awaitEnd(); status != websocket.StatusUnsupportedData {
		t.Errorf("a malformed call closed the socket with %v", status)
	}
}

func TestPanelBridgeTakesTwentyMegabytesAndNoMoreThanItsLimit(t *testing.T) {
	t.Parallel()
	h := harness.Start(t)
	h.Install(panelPlugin("demo.a"))
	bridge := openBridged(t, h, "demo.a", M{"page": "panel"}).bridge()
	bridge.invoke("length", `{"text": "`+strings.Repeat("a", 20<<20)+`"}`).Expect(t, "value", fmt.Sprint(20<<20))

	// The host may hang up before all of it is written.
	_ = bridge.conn.Write(context.Background(), websocket.MessageText, []byte(`{"channel": "`+strings.Repeat("a", 24<<20)+`"}`))
	if _, answer, err := bridge.conn.Read(bridge.ctx); err == nil || bridge.ctx.Err() != nil {
		t.Fatalf("a call past the limit did not end the socket: %.100s, %v", answer, err)
	}
}

func TestPanelWorksOnTheWorkspaceOfItsLease(t *testing.T) {
	t.Parallel()
	h := harness.Start(t)
	h.Install(panelPlugin("demo.a", "fs.read").With(M{"fs": M{"read": M{"scope": []string{"**"}}}}))
	for _, text := range []string{"first", "second"} {
		folder := t.TempDir()
		harness.Must(t, os.WriteFile(filepath.Join(folder, "a.txt"), []byte(text), 0o600))
		bridge := openBridged(t, h, "demo.a", M{"page": "view", "view": "list", "workspace": folder}).bridge()
		bridge.invoke("fs.readText", `{"path": "a.txt"}`).Expect(t, "value", text)
		bridge.invoke("fs.list", `{"path": ""}`).Expect(t, "value.0.name", "a.txt")
	}
	openBridged(t, h, "demo.a", M{"page": "panel"}).bridge().invoke("fs.readText", `{"path": "a.txt"}`).Expect(t, "error.errorCode", "NOT_FOUND")
	for _, refused := range []string{h.Home(), "relative", filepath.Join(t.TempDir(), "missing")} {
		h.Do("POST", "/v1/plugins/demo.a/pages", M{"page": "panel", "workspace": refused}).Fails(t, 400, "INVALID_REQUEST")
	}
}

func TestPanelsAndGhostsPagesGetOnlyTheirOwnEndpoints(t *testing.T) {
	t.Parallel()
	h := harness.Start(t)
	h.Install(panelPlugin("demo.a"))
	h.Install(harness.Probe("ghost").With(M{"settingsHtml": "page.html"}).WithFile("page.html", "<p>"))
	panel, ghost := openBridged(t, h, "demo.a", M{"page": "panel"}), openFramed(t, h, h.Client, "ghost")

	harness.Contains(t, panel.do("GET", "/kv", nil).Body, "a file")
	for _, path := range []string{"/secrets", "/oauth", "/wake", "/app-context", "/gallery", "/__plughost__/channels"} {
		if status := panel.do("GET", path, nil).Status; status != 404 {
			t.Errorf("%s answered a panel with %d", path, status)
		}
	}
	if _, err := ghost.dialPath("bridge"); err == nil || strings.Contains(ghost.load().Body, "bridge.js") {
		t.Error("a ghost's page got the bridge")
	}
}

func TestPanelNeedsItsPermissionAndALoadedPlugin(t *testing.T) {
	t.Parallel()
	h := harness.Start(t)
	h.Install(panelPlugin("demo.a"))
	open := func(request M) harness.Reply { return h.Do("POST", "/v1/plugins/demo.a/pages", request) }
	panel, view := M{"page": "panel"}, M{"page": "view", "view": "list"}
	open(panel).Expect(t, "height", "400")
	open(M{"page": "view", "view": "other"}).Fails(t, 404, "NOT_FOUND")
	panelPage, viewPage := openBridged(t, h, "demo.a", panel), openBridged(t, h, "demo.a", view)
	panelBridge, viewBridge := panelPage.bridge(), viewPage.bridge()

	h.OK("POST", "/v1/plugins/demo.a/permissions/revoke", M{"permissions": []string{"ui.panel"}})
	panelBridge.awaitEnd()
	panelPage.expectRefused()
	open(panel).Fails(t, 403, "PERMISSION_DENIED")
	viewBridge.invoke("still", `{}`).Expect(t, "value.channel", "still")

	h.OK("POST", "/v1/plugins/demo.a/disable", nil)
	viewBridge.awaitEnd()
	viewPage.expectRefused()
	open(view).Fails(t, 409, "GHOST_ASLEEP")

	h.Install(panelPlugin("demo.broken").WithFile("main.js", `module.exports.onLoad = () => { throw new Error("no config"); };`))
	h.Do("POST", "/v1/plugins/demo.broken/pages", panel).Says(t, "message", "no config")
}
