package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// piEval runs the body of an async function in a PI probe, and returns its result or what it threw.
func piEval(t *testing.T, c *harness.Client, id, code string) harness.JSON {
	t.Helper()
	return harness.Parse(c.Call(id, "run", M{"code": code}).Expect(t, "ok", "true").Get("result").Raw)
}

// piOutcomes is code that awaits each expression, and returns "ok" or its error's code, separated by spaces.
func piOutcomes(expressions ...string) string {
	return `const outcomes = [];
		for (const attempt of [() => ` + strings.Join(expressions, ", () => ") + `]) outcomes.push(await attempt().then(() => "ok", (e) => e.code));
		return outcomes.join(" ");`
}

func expectPIAudit(t *testing.T, h *harness.Host, id, action, target, outcome string) {
	t.Helper()
	entries := h.Get("/v1/audit?limit=1000&pluginId=" + id + "&action=" + action + "&outcome=" + outcome)
	for _, entry := range entries.Get("entries").Array() {
		if entry.Get("target").String() == target {
			return
		}
	}
	t.Fatalf("no %s of %q with outcome %s in %.2000s", action, target, outcome, entries.Body)
}

func setPIPermission(h *harness.Host, id, verb, permission string) {
	h.OK("POST", "/v1/plugins/"+id+"/permissions/"+verb, M{"permissions": []string{permission}})
}

func TestPIMethodsNeedTheirPermissionAndRefusalsAreAudited(t *testing.T) {
	h := start(t)
	h.Install(harness.PIProbe("p"))
	for _, c := range [][3]string{
		{"ui.openPanel", "", ""}, {"ui.notify", `{title: "x"}`, ""}, {"ui.showNativeNotification", `{title: "x"}`, ""},
		{"ui.getNotificationPermission", "", ""}, {"ui.requestNotificationPermission", "", ""},
		{"fs.readText", `"a"`, "a"}, {"fs.writeText", `"a", "private"`, "a"}, {"fs.glob", `"*"`, "*"}, {"fs.list", `"a"`, "a"},
		{"fs.remove", `"a"`, "a"}, {"fs.reveal", `"a"`, "a"}, {"fs.openDefault", `"a"`, "a"}, {"fs.requestDirectory", "", ""},
		{"clipboard.readText", "", ""}, {"clipboard.getHistory", "", ""}, {"clipboard.writeText", `"private"`, ""},
		{"shell.openExternal", `"https://example.com/?private"`, "example.com"}, {"net.fetch", `{url: "https://example.com/private"}`, "example.com"},
		{"bus.publish", `"a.b", "private"`, "a.b"}, {"bus.subscribe", `"a.*", () => {}`, "a.*"},
	} {
		piEval(t, h.Client, "p", "return await pi."+c[0]+"("+c[1]+")").Expect(t, "code", "PERMISSION_DENIED")
		expectPIAudit(t, h, "p", c[0], c[2], "PERMISSION_DENIED")
	}
	if audit := h.Get("/v1/audit?limit=1000").Body; strings.Contains(audit, "private") {
		t.Fatalf("the audit log holds contents: %s", audit)
	}
}

func TestPIPluginsReachTheUser(t *testing.T) {
	h := start(t)
	h.Install(harness.PIProbe("p", "ui.panel", "notify", "shell.openExternal").With(M{"ui": M{"panel": "p.html"}}).WithFile("p.html", "<p>"))
	h.Install(harness.PIProbe("bare", "ui.panel"))
	run := func(code string) harness.JSON { return piEval(t, h.Client, "p", code) }
	run(`return [await pi.app.getLocale(), await pi.workspace.get(), (await pi.app.getAppearance()).base, typeof await pi.app.getVersion(),
		await pi.ui.showNativeNotification({title: "unseen"})]`).Expect(t, "@this", `["en",null,"system","string",{"shown":false,"permission":"unknown"}]`)
	run(`return pi.plugin.getDataPath()`).Expect(t, "@this", h.Get("/v1/plugins/p/directories").Text("data"))

	console := h.Watch()
	run(`await pi.ui.showToast("saved", "warn"); await pi.ui.notify({title: "Due", body: "milk"});
		await pi.ui.closePanel(); await pi.ui.openPanel({title: "Notes"}); await pi.shell.openExternal("mailto:a@example.com");
		return pi.ui.showNativeNotification({title: "名".repeat(101)})`).Expect(t, "shown", "true", "permission", "granted")
	console.Next("ui.notify", "pluginId", "p", "text", "saved", "tone", "warning")
	console.Next("ui.notify", "text", "Due: milk", "tone", "info")
	console.Next("ui.closePanel", "pluginId", "p")
	console.Next("ui.openPanel", "pluginId", "p", "title", "Notes")
	console.Next("ui.openExternal", "url", "mailto:a@example.com")
	console.Next("ui.nativeNotification", "title", strings.Repeat("名", 100))
	run(piOutcomes(`pi.shell.openExternal("file:///tmp/a")`, `pi.shell.openExternal("javascript:1")`, `pi.ui.showToast(" ")`)).
		Expect(t, "@this", "INVALID_ARGUMENT INVALID_ARGUMENT INVALID_ARGUMENT")
	run(`for (let i = 0; i < 1000; i++) await pi.ui.showToast("again")`).Expect(t, "code", "RATE_LIMITED")
	piEval(t, h.Client, "bare", `await pi.ui.openPanel()`).Expect(t, "code", "NOT_FOUND")

	harness.Contains(t, h.CLI("panel", "p", "--workdir", t.TempDir()).Stdout, "/plugins/p/panel?workspace=")
	console.Next("ui.openPanel", "pluginId", "p").Says(t, "workspace", t.Name())
	h.Do("POST", "/v1/plugins/p/panel", M{"workspace": h.Home()}).Fails(t, 400, "INVALID_REQUEST")
	setPIPermission(h, "p", "revoke", "ui.panel")
	h.Do("POST", "/v1/plugins/p/panel", nil).Fails(t, 403, "PERMISSION_DENIED")
}

func TestPIClipboardHoldsWhatPluginsWroteAndTheUserHandedOver(t *testing.T) {
	h := start(t)
	h.Install(harness.PIProbe("p", "clipboard.read", "clipboard.write"))
	console, both := h.Watch(), `return [await pi.clipboard.readText(), (await pi.clipboard.getHistory()).map((e) => e.type + ":" + e.text)]`
	h.OK("PUT", "/v1/clipboard", M{"text": "abc"})
	piEval(t, h.Client, "p", `await pi.clipboard.writeText("def"); await pi.clipboard.writeText("def");`+both).
		Expect(t, "@this", `["def",["text:def","text:abc"]]`)
	console.Next("ui.clipboard", "pluginId", "p", "text", "def")
	piEval(t, h.Client, "p", `await pi.clipboard.writeText("x".repeat(2 << 20))`).Expect(t, "code", "TOO_LARGE")
	h.Get("/v1/clipboard").Expect(t, "text", "def")
	h.NewAgent(nil).Do("GET", "/v1/clipboard", nil).Fails(t, 403, "PERMISSION_DENIED")
	h.OK("DELETE", "/v1/clipboard", nil)
	piEval(t, h.Client, "p", both).Expect(t, "@this", `["",[]]`)
}

func TestPIFetchKeepsToItsDomains(t *testing.T) {
	h := start(t)
	h.Install(harness.PIProbe("p", "net.fetch").With(M{"net": M{"domains": []string{"*.example.com", "127.0.0.1"}}}))
	h.Net.Handle("example.com", func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/to":
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/slow":
			<-r.Context().Done()
		default:
			w.Header().Set("Replay-Nonce", "n1")
			_, _ = w.Write([]byte{0xff, 0})
		}
	})
	fetch := func(url, more string) harness.JSON {
		return piEval(t, h.Client, "p", fmt.Sprintf(`return await pi.net.fetch({url: %q, %s})`, url, more))
	}
	const signed = `headers: {Authorization: "own", "X-Time": 12, Host: "other.test"}`
	fetch("https://api.example.com:8443/a", `method: "put", body: "b", `+signed).Expect(t, "status", "200", "bodyText", `{"answer":42}`)
	seen := h.Net.Requests("api.example.com:8443")[0]
	expectEqual(t, "the request", seen.Method+seen.Body+seen.Header.Get("Authorization")+seen.Header.Get("X-Time"), "PUTbown12")
	fetch("https://example.com/", `responseType: "base64"`).Expect(t, "bodyBase64", "/wA=", "headers.replay-nonce", "n1")

	fetch("https://example.com/to?https://b.example.com/", signed).Expect(t, "status", "200")
	expectEqual(t, "the credential after a redirect", h.Net.Requests("b.example.com")[0].Header.Get("Authorization"), "")
	fetch("https://example.com/to?/", `redirect: "manual"`).Expect(t, "status", "302", "headers.location", "/")
	fetch("https://example.com/to?/", `redirect: "error"`).Says(t, "message", "redirected")
	fetch("https://example.com/loop", "").Expect(t, "code", "UNAVAILABLE")
	fetch("https://example.com/slow", "timeoutMs: 20").Expect(t, "code", "TIMEOUT")
	fetch("ftp://example.com/", "").Expect(t, "code", "INVALID_ARGUMENT")
	fetch("https://example.com/", `headers: {a: "1\r\nb: 2"}`).Expect(t, "code", "INVALID_ARGUMENT")

	fetch("https://other.test/", "").Expect(t, "code", "PERMISSION_DENIED")
	fetch("https://example.com/to?https://other.test/", "").Expect(t, "code", "PERMISSION_DENIED")
	expectEqual(t, "requests to an undeclared host", fmt.Sprint(len(h.Net.Requests("other.test"))), "0")
	expectPIAudit(t, h, "p", "net.fetch", "other.test", "PERMISSION_DENIED")
	expectPIAudit(t, h, "p", "net.fetch", "api.example.com:8443", "ok")

	local := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("local")) }))
	defer local.Close()
	fetch(local.URL, "").Says(t, "message", "private")
	h.OK("POST", "/v1/plugins/p/hosts", M{"host": "127.0.0.1"})
	fetch(local.URL, "").Says(t, "message", "private")
	h.OK("POST", "/v1/plugins/p/hosts", M{"host": local.Listener.Addr().String()})
	piEval(t, h.Client, "p", `return pi.net.getCapabilities()`).Expect(t, "fetchRedirectModes.#", "3")
	fetch(local.URL, "").Expect(t, "bodyText", "local")

	setPIPermission(h, "p", "revoke", "net.fetch")
	fetch(local.URL, "").Expect(t, "code", "PERMISSION_DENIED")
}

func TestAGhostLosesARevokedPermissionAtOnce(t *testing.T) {
	h := start(t)
	h.Install(probe("g").With(M{"fs": true, "network": M{"hosts": []string{"api.example.com"}}}))
	for permission, request := range map[string]M{
		"network": {"type": "fetch-request", "url": "https://api.example.com/"},
		"files":   {"type": "fs-request", "op": "list", "root": "data"},
	} {
		h.Call("g", "send", request).Expect(t, "result.ok", "true")
		setPIPermission(h, "g", "revoke", permission)
		h.Call("g", "send", request).Expect(t, "result.ok", "false").Says(t, "result.message", "revoked")
	}
}
