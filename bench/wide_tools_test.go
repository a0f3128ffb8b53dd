package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"plughost/e2e/harness"
)

func (w *wide) mcp() {
	client := w.RawMCP()
	ask := func(name, path, request, says string) {
		w.time("MCP "+name, says, func() string { return client.Do("POST", path, request).Body })
	}
	ask("initialize", "/mcp", bridgeHandshake, "serverInfo")
	for _, tool := range [][3]string{
		{"ghost_list", `{}`, "plugin-19"}, {"ghost_info", `{"ghost_id":"keyed"}`, "tool_8"}, {"ghost_manual", `{"ghost_id":"keyed","path":"guide"}`, "第一步"},
		{"ghost_call", `{"ghost_id":"keyed","tool":"echo","args":{"text":"回声"}}`, "回声"}, {"tool_search", `{"query":` + strconv.Quote(w.entry.Title) + `}`, "ghost_id"},
		{"skill", `{}`, "filing"}, {"media", `{"action":"list_models"}`, "models"},
	} {
		ask(tool[0], "/mcp", toolCall(tool[0], tool[1]), tool[2])
	}
	const server = "/mcp/plugins/plugin-6"
	for _, method := range [][4]string{
		{"ping", "/mcp", `{}`, "result"}, {"tools/list", "/mcp", `{}`, "ghost_call"}, {"tools/list", "/mcp/tools", `{}`, "plugin_github"},
		{"resources/list", "/mcp", `{}`, "resources"}, {"prompts/list", "/mcp", `{}`, "prompts"}, {"resources/templates/list", "/mcp", `{}`, "resourceTemplates"},
		{"tools/list", server, `{}`, "structured"}, {"resources/list", server, `{}`, "note"}, {"resources/templates/list", server, `{}`, "echo"},
		{"prompts/list", server, `{}`, "greet"}, {"prompts/get", server, `{"name":"greet"}`, "Hello"}, {"resources/read", server, `{"uri":"fixture://note"}`, "the text"},
	} {
		ask(method[0]+" on "+method[1], method[1], fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method[0], method[2]), method[3])
	}
}

// payloads has the plugin compare what it reads, so that only its verdict comes back.
func (w *wide) payloads() {
	call := func(name, id, tool string, args M, says string) harness.Reply {
		return w.rest("POST /v1/calls, "+name, M{"ghost_id": id, "tool": tool, "args": args, "session_id": w.session}, says)
	}
	const api = "https://" + harness.APIHost
	call("fetch with a key", "keyed", "fetch", M{"url": api + "/small"}, "42")
	call("fetch with an OAuth token", "signed", "fetch", M{"url": api + "/small"}, "42")
	call("a remote server", "plugin-1", "echo", M{"text": "回声"}, "回声")
	call("pi.fs.glob", "desk", "run", M{"code": `return pi.fs.glob("**/499.txt")`}, "499.txt")
	picture := call("5 MB fetched as media", "keyed", "fetch", M{"url": api + "/picture", "as": "media"}, "hash")
	w.rest("GET /v1/media/"+picture.Text("result.media.hash")+".png", nil, "PNG")
	w.rest("DELETE /v1/media/"+picture.Text("result.media.hash")+".png", nil, saysOK)
	for i, text := range wideTexts {
		run := func(name, id, code string) {
			code = `const text = args.unit.repeat(args.count), fs = (op, more) => cindy.send({type: "fs-request", root: "data", path: "big", op, ...more});` + code
			call("5 MB of "+text.name+" "+name, id, "run", M{"code": code, "unit": text.unit, "count": megabytes / len(text.unit), "url": fmt.Sprint(api, "/", i)}, `"result":true`)
		}
		run("fetched with a key", "keyed", `return (await cindy.fetch({url: args.url, callId})).body === text`)
		run("fetched with an OAuth token", "signed", `return (await cindy.fetch({url: args.url, callId})).body === text`)
		run("written by a ghost", "keyed", `return (await fs("write", {content: text})).ok`)
		run("read by a ghost", "keyed", `return (await fs("read")).content === text`)
		run("written by a PI plugin", "desk", `await pi.fs.writeText("out/big", text); return true`)
		run("read by a PI plugin", "desk", `return await pi.fs.readText("out/big") === text`)
		// The stand-in's own decoding is most of this, hence the smaller size.
		part := strings.Repeat(text.unit, megabytes/5/len(text.unit))
		call("1 MB of "+text.name+" through a remote server", "plugin-1", "echo", M{"text": part}, saysOK).Expect(w.b, "result.content.0.text", part)
	}
}

func (w *wide) commandLine() {
	dir := w.b.TempDir()
	servers, source := filepath.Join(dir, "servers.json"), filepath.Join(dir, "authored")
	harness.Must(w.b, os.WriteFile(servers, []byte(wideImport), 0o600))
	harness.Must(w.b, os.MkdirAll(filepath.Join(w.Home(), ".cursor"), 0o700))
	harness.Must(w.b, os.MkdirAll(filepath.Join(dir, "packages"), 0o700))
	run := func(lines ...[2]string) {
		for _, line := range lines {
			w.cli(line[0], line[1])
		}
	}
	run([][2]string{
		{"version", "plughost"}, {"help", "Usage"}, {"list", "plugin-19"}, {"info keyed", "tool_8"}, {"call keyed echo", saysOK}, {"logs keyed", "line"},
		{"completion bash", "bash"}, {"completion zsh", "zsh"}, {"completion fish", "fish"}, {"completion powershell", "powershell"},
		{"disable plugin-2", "plugin-2"}, {"enable plugin-2", "plugin-2"}, {"reload plugin-5", "plugin-5"}, {"check plugin-6", "echo"}, {"policy keyed", "allow"},
		{"commands timer", "Timer"}, {"run plugin.plugin-0.c1", "c1"}, {"tools echo", "echo"}, {"settings timer", "minutes"}, {"panel timer", "http"},
		{"permissions timer", "notify"}, {"services", "alarm"}, {"themes", "evening"}, {"views --json", "["}, {"sandbox plugin-6", "etwork"}, {"dirs timer", "packages"},
		{"health", "ready"}, {"doctor", "Landlock"}, {"audit", "plugin"}, {"token list", "agent"}, {"open --print", "signin="}, {"setup unset", "set up"},
		{"connect cursor --yes", "Connected"}, {"disconnect cursor", "Disconnected"}, {"init --yes", "Cursor"}, {"import --yes " + servers, "imported"}, {"uninstall imported --yes", "imported"},
		{"plugin new " + source, "authored"}, {"plugin check " + source, "authored"}, {"plugin pack " + source + " -o " + w.b.TempDir(), "authored"},
		{"plugin sign " + source + " --publisher Ada -o " + dir + "/packages", "authored"}, {"plugin catalog " + dir, "Added"},
		{"install --yes " + source, "Installed"}, {"market add --name own " + dir + "/catalog.json", "own"}, {"market remove own", "own"},
		{"market providers", "many"}, {"market refresh", "many"}, {"market search listed", "listed"}, {"market info listed", "1.0.0"},
		{"market install listed --yes", "Installed"}, {"market auto-update listed off", "listed"},
	}...)
	version := w.publishNext()
	run([2]string{"update --yes", version}, [2]string{"rollback listed --yes", "listed"})
	token := strings.TrimSpace(w.cli("token create --role agent", "\n"))
	w.cli("token revoke "+w.As(token).Get("/v1/host").Text("token.id"), "evoked")
	for _, left := range []string{"authored", "listed", "unset/secrets/token"} {
		w.OK("DELETE", "/v1/plugins/"+left, nil)
	}
}
