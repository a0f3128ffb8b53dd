package e2e

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"plughost/e2e/harness"
	"plughost/e2e/standin/mcpserver"
)

// A furnished data directory has one of everything that is stored. The committed ones were made with these values.
const (
	furnishedGit     = "git.example.com"
	furnishedServer  = "mcp.example.com"
	furnishedGranted = "granted.example.com"
	furnishedPicture = "GIF89a furnished"
	furnishedToken   = "client-furnished.token"
)

var furnishedSecrets = map[string]string{
	"key": "made-up-api-key", "connection": "made-up-git-token", "server": "made-up-server-key", "provider": "made-up-model-key",
	"refresh": "made-up-refresh-token", "access": "made-up-access-token",
}

// serveFurnished puts up stand-ins that remember nothing, and so also serve a directory that was furnished elsewhere.
func serveFurnished(h *harness.Host) {
	h.Net.Handle(authHost, func(w http.ResponseWriter, r *http.Request) {
		reply := M{"access_token": furnishedSecrets["access"], "refresh_token": furnishedSecrets["refresh"], "token_type": "Bearer", "expires_in": 3600}
		switch {
		case r.Method == http.MethodGet:
			reply = M{"email": ada}
		case r.PostFormValue("grant_type") == "authorization_code":
			reply["access_token"], reply["expires_in"] = "an-expired-token", -1
		case r.PostFormValue("refresh_token") != furnishedSecrets["refresh"]:
			harness.WriteJSON(w, http.StatusBadRequest, M{"error": "invalid_grant"})
			return
		}
		harness.WriteJSON(w, http.StatusOK, reply)
	})
	h.Net.Handle(otherHost, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "image/gif")
		_, _ = w.Write([]byte(furnishedPicture))
	})
	h.Net.Handle(modelsHost, func(w http.ResponseWriter, _ *http.Request) {
		harness.WriteJSON(w, http.StatusOK, M{"choices": []M{{"message": M{"role": "assistant", "content": "hello"}, "finish_reason": "stop"}}})
	})
	server := mcpserver.New(oldRevision).Streamable()
	h.Net.Handle(furnishedServer, func(w http.ResponseWriter, r *http.Request) {
		r.Host = "localhost" // the SDK takes no other name on loopback
		server.ServeHTTP(w, r)
	})
}

func finishFurnishedSignIn(t *testing.T, openURL string) {
	t.Helper()
	request := harness.Query(t, openURL)
	page := harness.Browse(request.Get("redirect_uri") + "?" + url.Values{"code": {"a-code"}, "state": {request.Get("state")}}.Encode())
	expectEqual(t, "the status of the sign-in", page.Status, 200)
}

// furnish returns an agent's token.
func furnish(t *testing.T, h *harness.Host) string {
	t.Helper()
	serveFurnished(h)
	h.OK("PUT", "/v1/providers/main", M{"baseUrl": modelsURL, "apiKey": furnishedSecrets["provider"], "models": M{"text": "writer"}})
	h.Install(modelGhost("writer", M{"text": []string{"oneshot"}}))

	keyed := connecting("keyed", key("token")).With(M{"fs": true})
	h.Install(keyed)
	h.Install(keyed.With(M{"version": "2.0.0"}))
	h.SaveSecret("keyed", "token", furnishedSecrets["key"])
	h.OK("POST", "/v1/plugins/keyed/connections/server", M{"host": furnishedGit, "token": furnishedSecrets["connection"]})
	h.OK("PUT", "/v1/plugins/keyed/kv", M{"colour": "青"})
	h.OK("POST", "/v1/plugins/keyed/hosts", M{"host": furnishedGranted})
	h.Call("keyed", "send", fsRequest("write", "data", "notes/a.txt", M{"content": "kept"})["args"]).Expect(t, "result.ok", "true")
	h.Call("keyed", "fetch", M{"url": "https://" + otherHost, "as": "media"}).Expect(t, "result.media.hash", contentHash(furnishedPicture))

	h.Install(probe("signed", signIn("account", nil)))
	finishFurnishedSignIn(t, h.OK("POST", "/v1/plugins/signed/oauth/account/connect", nil).Text("openUrl"))

	h.Install(piWithSettings())
	h.OK("PATCH", "/v1/plugins/p/settings", M{"greeting": "salut"})
	harness.Must(t, os.WriteFile(filepath.Join(nativeDataOf(h), "state"), []byte("native"), 0o600))

	h.InstallServer("server", M{"type": "http", "url": "https://" + furnishedServer + "/mcp", "headers": M{"X-Key": "${input:key}"}},
		M{"id": "key", "type": "promptString", "password": true})
	h.SaveSecret("server", "key", furnishedSecrets["server"])

	h.Install(probe("off"))
	h.OK("POST", "/v1/plugins/off/disable", nil)
	return h.NewAgent(M{"plugins": []string{"keyed", "signed", "server"}}).Token
}

func nativeDataOf(h *harness.Host) string { return h.Get("/v1/plugins/p/directories").Text("data") }

// expectFurnished uses all that furnish stored.
func expectFurnished(t *testing.T, h *harness.Host, agentToken string) {
	t.Helper()
	serveFurnished(h)
	agent := h.As(agentToken)
	expectSent := func(host, header, want string) {
		t.Helper()
		requests := h.Net.Requests(host)
		expectEqual(t, header+" at "+host, requests[len(requests)-1].Header.Get(header), want)
	}
	fetch := func(pluginID, host string) {
		t.Helper()
		agent.Call(pluginID, "fetch", M{"url": "https://" + host}).Expect(t, "result.status", "200")
	}
	fetch("keyed", apiHost)
	expectSent(apiHost, "Authorization", "Bearer "+furnishedSecrets["key"])
	fetch("keyed", furnishedGit)
	expectSent(furnishedGit, "Private-Token", furnishedSecrets["connection"])
	fetch("keyed", furnishedGranted)
	fetch("signed", apiHost)
	expectSent(apiHost, "Authorization", "Bearer "+furnishedSecrets["access"])
	agent.Call("server", "echo", M{"text": "there"}).Expect(t, "result.content.0.text", "there")
	expectSent(furnishedServer, "X-Key", furnishedSecrets["server"])
	modelRequest(h, "writer", M{"kind": "oneshot_text", "prompt": "hi"}).Expect(t, "text", "hello")
	expectSent(modelsHost, "Authorization", "Bearer "+furnishedSecrets["provider"])
	expectEqual(t, "whether the token reaches past its ceiling", agent.Call("writer", "echo", nil).Status == 200, false)

	harness.Contains(t, h.Get("/v1/plugins/keyed/kv").Body, "青")
	agent.Call("keyed", "send", fsRequest("read", "data", "notes/a.txt", nil)["args"]).Expect(t, "result.content", "kept")
	agent.Call("keyed", "origin", M{"path": "/media/" + contentHash(furnishedPicture) + ".gif"}).Expect(t, "result.body", furnishedPicture)
	piEval(t, h.Client, "p", `return pi.plugin.getSettings()`).Expect(t, "greeting", "salut")
	native, err := os.ReadFile(filepath.Join(nativeDataOf(h), "state"))
	harness.Must(t, err)
	expectEqual(t, "the native data", string(native), "native")
	h.Get("/v1/plugins/off").Expect(t, "enabled", "false")
	harness.Contains(t, h.Get("/v1/audit?action=plugin.install").Body, `"signed"`)
	h.OK("POST", "/v1/plugins/keyed/rollback", M{}).Expect(t, "version", "1.0.0")
	fetch("keyed", apiHost)
}

// serveAt starts the host of a directory that a test has prepared.
func serveAt(t *testing.T, h *harness.Host) {
	t.Helper()
	t.Cleanup(h.Stop)
	h.Serve()
}
