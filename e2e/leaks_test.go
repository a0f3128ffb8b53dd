package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"plughost/e2e/harness"
)

// markedHost hands out credentials that can be told from anything else, and remembers them.
type markedHost struct {
	*harness.Host
	t     *testing.T
	agent *harness.Client
	// session is headless, so that a refused credential fails a call at once.
	session string
	marks   []string
}

func (h *markedHost) call(id, tool string, args any) harness.Reply {
	return h.agent.Do("POST", "/v1/calls", M{"ghost_id": id, "tool": tool, "args": args, "session_id": h.session})
}

// mark has characters that each encoding writes in its own way.
func (h *markedHost) mark(kind string) string {
	core := rand.Text()
	h.marks = append(h.marks, core)
	return kind + "/" + core + "+~?>&"
}

// against runs use once with each echoing service behind the host name, and checks that a credential reached it.
func (h *markedHost) against(host string, use func()) {
	h.t.Helper()
	h.behind(func(serve http.HandlerFunc) { h.Net.Handle(host, serve) }, use)
}

func (h *markedHost) behind(place func(http.HandlerFunc), use func()) {
	h.t.Helper()
	for _, service := range echoingServices {
		var reached atomic.Bool
		place(func(w http.ResponseWriter, r *http.Request) {
			reached.CompareAndSwap(false, len(credentialsIn(r)) > 0)
			service.serve(w, r)
		})
		h.Note("Against " + service.name)
		use()
		expectEqual(h.t, "that a credential reached the service with "+service.name, reached.Load(), true)
	}
}

// fetch has the plugin log what it gets, as text and as a download.
func (h *markedHost) fetch(id, host string) {
	h.call(id, "run", M{"url": "https://" + host + "/", "code": `
		const replies = [await cindy.fetch({ url: args.url }), await cindy.fetch({ url: args.url, as: "media" })];
		console.log(JSON.stringify(replies));
		return replies;`})
}

func TestMarkedCredentialsOfEveryKindTurnUpNowhere(t *testing.T) {
	needWorkerNode(t)
	h := &markedHost{Host: start(t, "--log-level", "debug"), t: t}
	token, err := h.Command("token", "create", "--role", "agent").Output()
	harness.Must(t, err)
	h.agent = h.As(strings.TrimSpace(string(token)))
	h.marks = append(h.marks, h.agent.Token)
	h.session = h.agent.NewSession(M{"surface": "headless"})
	console := h.Watch()

	h.sendPastedKeys(console)
	h.sendSignIns()
	h.sendToServers()
	h.sendToAWorker()
	h.sendToAModel()
	h.sendOwnTokens()

	h.readEverything()
	harness.Contains(t, h.Get("/v1/plugins/pasted/logs").Body, "[redacted]")
	h.AssertNoLeak(h.marks...)
	h.Stop()
	h.AssertNoLeak(h.marks...)
	for _, name := range h.SecretFiles() {
		leaks := h.Leaks(strings.TrimSpace(textOfFile(t, filepath.Join(h.Dir, name))))
		if len(leaks) != 1 || leaks[0].Place != name {
			t.Errorf("%s should be in its file alone: %q", name, leaks)
		}
	}
}

func (h *markedHost) sendPastedKeys(console *harness.Events) {
	h.Install(probe("pasted", key("token")))
	call := h.Begin("pasted", "echo", nil)
	card := console.CardFor(call)
	h.Paste(card, h.mark("refused")+"\x00").Fails(h.t, 400, "INVALID_REQUEST")
	h.Paste(harness.Parse(h.Get("/v1/interactions").Get("interactions.0").Raw), h.mark("pasted"))
	call.Wait().Expect(h.t, "ok", "true")
	h.against(apiHost, func() { h.fetch("pasted", apiHost) })
	for _, body := range []any{M{"value": []string{h.mark("listed")}}, M{"value": 1, "more": h.mark("extra")}, `{"value":"` + h.mark("cut")} {
		h.Do("PUT", "/v1/plugins/pasted/secrets/token", body).Fails(h.t, 400, "INVALID_REQUEST")
	}
	h.agent.Do("PUT", "/v1/plugins/pasted/secrets/token", M{"value": h.mark("agent")}).Fails(h.t, 403, "PERMISSION_DENIED")

	const gitHost = "git.example.com"
	h.Install(connecting("connected"))
	h.Do("POST", "/v1/plugins/connected/connections/server", M{"host": "https://me:" + h.mark("inside") + "@" + gitHost, "token": h.mark("unsaved")}).
		Fails(h.t, 400, "INVALID_REQUEST")
	h.OK("POST", "/v1/plugins/connected/connections/server", M{"host": gitHost, "token": h.mark("connection")})
	h.against(gitHost, func() { h.fetch("connected", gitHost) })

	traded := key("token")
	traded["exchange"] = M{
		"url": "https://" + authHost + "/trade", "contentType": "application/x-www-form-urlencoded", "bodyFormat": "key={value}", "tokenPath": "token",
	}
	h.Install(probe("traded", traded))
	h.against(authHost, func() {
		h.SaveSecret("traded", "token", secret)
		h.fetch("traded", apiHost)
	})
	h.marks = append(h.marks, secret)
}

func (h *markedHost) sendSignIns() {
	h.Install(probe("p", signIn("account", nil)))
	h.OK("PUT", "/v1/plugins/p/oauth/account/client", M{"clientId": "mine", "clientSecret": h.mark("client")})
	o := oauthHost{Host: h.Host, t: h.t, provider: h.NewProvider(authHost)}
	connect := func() { h.Note(o.provider.SignIn(o.startSignIn(), ada).Body) }
	h.against(authHost, connect)

	// A provider that repeats the tokens as the account's name and scopes.
	provide := func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			o.provider.ServeToken(w, r)
		} else {
			harness.WriteJSON(w, 200, M{"email": credentialsIn(r)[0]})
		}
	}
	h.Net.Handle(authHost, provide)
	o.provider.Edit(func(_ string, reply M) {
		reply["scope"] = fmt.Sprint("read write ", reply["access_token"], " ", reply["refresh_token"])
	})
	connect()
	h.against(apiHost, func() { h.fetch("p", apiHost) })
	h.Get("/v1/plugins/p/oauth")
	h.call("p", "origin", M{"path": "/oauth"})

	// The API's refusal leads to a refresh.
	h.against(authHost, func() { h.fetch("p", apiHost) })
	h.marks = append(h.marks, o.provider.Issued()...)
}

func (h *markedHost) sendToServers() {
	var fault atomic.Pointer[http.HandlerFunc]
	remote := harness.ServeFixture(h.t, oldRevision, onUpstreamCall("count", func(w http.ResponseWriter, r *http.Request, _ string) { (*fault.Load())(w, r) }))
	variable, argument, header := h.mark("variable"), h.mark("argument"), h.mark("header")
	local := harness.Fixture(h.t, "API_TOKEN", variable, "DB_PASSWORD", "hunter7", "DEBUG", "1", "STAGE", "production")
	local["args"] = []string{"--api-key", argument}
	inQuery := rand.Text()
	h.marks = append(h.marks, inQuery, "hunter7")
	importFile(h.t, h.Host, 0, clientConfig(h.t, h.Host, "mcp.json", M{"mcpServers": M{
		"local": local, "remote": M{"type": "http", "url": remote.URL + "?key=" + inQuery, "headers": M{"Authorization": "Bearer " + header}},
	}}))
	h.CLI("import", "--yes", clientConfig(h.t, h.Host, "broken.json", `{"mcpServers":{"s":{"command":"s","env":{"KEY":"`+h.mark("broken")+`\q"}}}}`))

	const ordinary = "1 of 12 is in production"
	h.call("local", "echo", M{"text": ordinary}).Expect(h.t, toolText, ordinary)
	h.call("local", "env", M{"name": "DB_PASSWORD"}).Expect(h.t, toolText, "[redacted]")
	h.call("local", "process", nil).Says(h.t, "result.structuredContent.args", "[redacted]")
	client := h.agent.ConnectMCP(oldRevision)
	for id, values := range map[string][]string{"local": {variable, argument}, "remote": {header, inQuery}} {
		echo := M{"text": strings.Join(append(echoesOf(values[0]), echoesOf(values[1])...), " "), "name": values[0]}
		for _, tool := range []string{"echo", "structured", "fail", "refuse", "log", "elicit"} {
			h.call(id, tool, echo)
		}
		result, err := client.CallTool(h.t.Context(), &mcp.CallToolParams{Name: "ghost_call", Arguments: M{"ghost_id": id, "tool": "echo", "args": echo}})
		harness.Must(h.t, err)
		h.Note(result.Content[0].(*mcp.TextContent).Text)
		if id == "local" {
			h.call(id, "print", echo)
			h.call(id, "crash", echo).Says(h.t, "message", "[redacted]")
		}
	}
	h.behind(func(serve http.HandlerFunc) { fault.Store(&serve) }, func() { h.call("remote", "count", nil) })
}

func (h *markedHost) sendToAWorker() {
	h.Install(withWorkers(probe("worker"), M{"secretBindings": []M{{"key": "password", "label": "Password", "methods": []string{"run"}}}}))
	h.SaveSecret("worker", "password", h.mark("binding"))
	for _, code := range []string{
		"return { [said]: said }", "throw Object.assign(new Error(said), { data: said })",
		"send({ method: said, params: [said] }); console.log(said); console.error(said); process.exit(1)",
	} {
		h.call("worker", "send", workerRequest(echoScript+"const said = echo(request.cindy.secrets.password);"+code)).Says(h.t, "result", "[redacted]")
	}
	h.call("worker", "events", nil)
}

func (h *markedHost) sendToAModel() {
	h.Do("PUT", "/v1/providers/bad", M{"baseUrl": "https://me:" + h.mark("inside") + "@" + modelsHost, "apiKey": h.mark("unsaved"), "models": allModels}).
		Fails(h.t, 400, "INVALID_REQUEST")
	h.OK("PUT", "/v1/providers/main", M{"baseUrl": modelsURL, "apiKey": h.mark("model"), "models": allModels})
	h.against(modelsHost, func() { generateImage(h.t, h.agent) })
}

// sendOwnTokens puts the host's tokens where a careless client might.
func (h *markedHost) sendOwnTokens() {
	h.As("").Do("GET", "/v1/plugins?access_token="+h.Token, nil).Fails(h.t, 401, "UNAUTHORIZED")
	h.As(h.agent.Token+"x").Do("GET", "/v1/plugins", nil).Fails(h.t, 401, "UNAUTHORIZED")
	h.As(h.agent.Token+"x").RawMCP().Do("POST", "/mcp", M{})
	h.agent.Do("GET", "/v1/tokens", nil).Fails(h.t, 403, "PERMISSION_DENIED")
}

// readEverything asks for each resource of the contract that needs no more than a plugin's id, and all else that the host tells.
func (h *markedHost) readEverything() {
	ids := h.Get("/v1/plugins").Get("plugins.#.id").Array()
	for path, item := range harness.Contract().Paths.Map() {
		switch general := strings.Replace(path, "/plugins/{id}", "", 1); {
		case item.Get == nil || strings.Contains(general, "{") || strings.HasPrefix(path, "/v1/market") || path == "/v1/events" || path == "/v1/confinement":
		case general == path:
			h.Do("GET", path, nil)
		default:
			for _, id := range ids {
				h.Do("GET", strings.Replace(path, "{id}", id.Str, 1), nil)
			}
		}
	}
	for _, path := range []string{"/metrics", "/v1/audit?limit=500", "/debug/pprof/goroutine?debug=2", "/debug/pprof/heap?debug=1"} {
		h.Get(path)
	}
	for _, command := range []string{"list", "info local", "info remote", "logs local", "audit", "token list"} {
		expectEqual(h.t, "the exit code of "+command, h.CLI(strings.Fields(command)...).Code, 0)
	}
}

func TestTheSearchFindsAPlantedValue(t *testing.T) {
	h := start(t)
	const planted = `Planted "é/+~?>&5f1c9e7a`
	h.AssertNoLeak(planted)
	echoes := echoesOf(planted)
	for i, echo := range echoes {
		harness.Must(t, os.WriteFile(filepath.Join(h.Dir, fmt.Sprint("planted-", i)), []byte("\xff"+echo), 0o600))
	}
	expectEqual(t, "the number of files found", len(h.Leaks(planted)), len(echoes))

	h.Install(probe("p"))
	h.Call("p", "echo", M{"text": echoesOf("in a reply")[3]})
	h.CLI("no-such-command")
	for _, value := range []string{"in a reply", "no-such-command"} {
		leaks := h.Leaks(value)
		if len(leaks) != 1 || leaks[0].Place != harness.InReplies {
			t.Errorf("%q was found in %q", value, leaks)
		}
	}
}
