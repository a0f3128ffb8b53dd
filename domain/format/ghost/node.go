package ghost

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

const (
	maxExtraScripts                = 4
	maxBindings                    = 4
	maxBindingMethods              = 16
	minIdleSeconds, maxIdleSeconds = 30, 3600
	defaultIdleSeconds             = 120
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
	var declared []string
	for _, script := range append([]*jsondoc.Value{main}, extra.List(1, maxExtraScripts)...) {
		path := r.file(script, ".js", ".cjs")
		scripts.Add(script, strings.ToLower(path))
		declared = append(declared, path)
	}
	workers := &plugin.Workers{
		Entry: declared[0], Others: append([]string(nil), declared[1:]...),
		MCP:      node.Get("protocol").Required().OneOf("json-rpc-stdio", "mcp-stdio") == "mcp-stdio",
		Resident: node.Get("lifecycle").OneOf("on-demand", "resident") == "resident",
		Spawns:   node.Get("childSpawn").Bool(false),
	}
	idle := node.Get("idleTimeoutSeconds")
	if workers.Resident {
		refuse(idle, `when the lifecycle is "resident"`)
		// Workers end with the entry script, which is also who hears their notifications.
		r.m.Runtime.Resident = true
	}
	workers.Idle = time.Duration(cmp.Or(idle.Int(minIdleSeconds, maxIdleSeconds), defaultIdleSeconds)) * time.Second

	for _, v := range node.Get("secretBindings").List(1, maxBindings) {
		binding, entry := r.readBinding(v, workers.MCP), v.Get("entry")
		script := entry.Match(pathGrammar)
		if script != "" && !slices.Contains(declared, script) && main.Sound() && extra.Sound() {
			entry.Failf("must be node.entry or one of node.entries")
		}
		binding.Entry = cmp.Or(script, workers.Entry)
		workers.Bindings = append(workers.Bindings, binding)
	}

	// A plugin that is told the working directory has its workers work there.
	inWorkspace := r.slots["session-context"] != nil || (r.schema > 2 && r.root.Get("sessionContext").Present())
	r.m.Workers, r.m.Native = workers, &plugin.Native{Network: plugin.NetworkOpen, Workspace: inWorkspace}
	r.m.Runtime.PerWorkspace = inWorkspace
}

func (r *reader) readBinding(v *jsondoc.Value, speaksMCP bool) plugin.Binding {
	r.only(v, "key", "label", "hint", "url", "methods", "entry", "oauthSecret")
	c := r.readCredential(v, plugin.CredentialSecret)
	c.HelpURL = readHelpURL(v.Get("url"))

	methods := v.Get("methods").Required().List(1, maxBindingMethods)
	binding := plugin.Binding{Name: c.Key, Credential: c.Key, Methods: distinct(methods, methodGrammar)}
	for _, method := range methods {
		if speaksMCP && plugin.InHandshake(method.Literal()) {
			method.Failf("must not be part of the MCP handshake, which the host performs")
		}
	}
	if borrowed := v.Get("oauthSecret"); borrowed.Present() {
		binding.Credential = r.lendToken(borrowed)
		return binding
	}
	r.needSettingsPage(v)
	r.m.Credentials = append(r.m.Credentials, c)
	return binding
}

// lendToken returns the key of the sign-in that v names. Naming anything else installs, and lends nothing.
func (r *reader) lendToken(v *jsondoc.Value) string {
	c := r.m.Credential(v.Match(keyGrammar))
	if c == nil || c.Kind != plugin.CredentialOAuth {
		r.unavailable(v.Path(), "It names no sign-in that this host can make, so the requests that need it fail.")
		return ""
	}
	c.Lent = true
	return c.Key
}
