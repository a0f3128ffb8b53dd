package ghost

import (
	"strings"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

const (
	maxExtraScripts                = 4
	maxBindings                    = 4
	maxBindingMethods              = 16
	minIdleSeconds, maxIdleSeconds = 30, 3600
)

var methodGrammar = jsondoc.NewGrammar(`[A-Za-z0-9_./:-]+`, 128, `a method name of letters, digits and "_ . / : -"`)

func (r *reader) readNode() {
	node := r.root.Get("node")
	if !node.IsObject() {
		return
	}
	r.only(node, "entry", "entries", "protocol", "lifecycle", "idleTimeoutSeconds", "childSpawn", "secretBindings")
	r.grant(plugin.PermissionNode)

	main, extra := node.Get("entry").Required(), node.Get("entries")
	scripts := jsondoc.Unique{}
	scripts.Add(r.root.Get("entry"), strings.ToLower(r.m.Runtime.Entry))
	declared := map[string]bool{}
	for _, script := range append([]*jsondoc.Value{main}, extra.List(1, maxExtraScripts)...) {
		path := r.file(script, ".js", ".cjs")
		scripts.Add(script, strings.ToLower(path))
		declared[path] = true
	}
	speaksMCP := node.Get("protocol").Required().OneOf("json-rpc-stdio", "mcp-stdio") == "mcp-stdio"
	idle := node.Get("idleTimeoutSeconds")
	if node.Get("lifecycle").OneOf("on-demand", "resident") == "resident" {
		refuse(idle, `when the lifecycle is "resident"`)
	}
	idle.Int(minIdleSeconds, maxIdleSeconds)
	node.Get("childSpawn").Bool(false)

	for _, binding := range node.Get("secretBindings").List(1, maxBindings) {
		r.readBinding(binding, speaksMCP)
		entry := binding.Get("entry")
		if script := entry.Match(pathGrammar); script != "" && !declared[script] && main.Sound() && extra.Sound() {
			entry.Failf("must be node.entry or one of node.entries")
		}
	}
}

func (r *reader) readBinding(v *jsondoc.Value, speaksMCP bool) {
	r.only(v, "key", "label", "hint", "url", "methods", "entry", "oauthSecret")
	c := r.readCredential(v, plugin.CredentialSecret)
	c.HelpURL = readHelpURL(v.Get("url"))

	methods := v.Get("methods").Required().List(1, maxBindingMethods)
	distinct(methods, methodGrammar)
	for _, method := range methods {
		if name := method.Literal(); speaksMCP && (name == "initialize" || name == "notifications/initialized") {
			method.Failf("must not be part of the MCP handshake, which the host performs")
		}
	}
	// Such a binding borrows another credential's token, and has no value of its own.
	if borrowed := v.Get("oauthSecret"); borrowed.Present() {
		borrowed.Match(keyGrammar)
		return
	}
	r.needSettingsPage(v)
	r.m.Credentials = append(r.m.Credentials, c)
}
