package pi

import (
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"time"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

// The format's own limits.
const (
	maxServers         = 8
	serverStartTimeout = 10 * time.Second
	serverCallTimeout  = 100 * time.Second
)

var (
	variableGrammar = jsondoc.NewGrammar(`[A-Za-z_][A-Za-z0-9_]*`, maxLabelChars, `letters, digits and "_", not starting with a digit`)
	headerGrammar   = jsondoc.NewGrammar(`[A-Za-z0-9][A-Za-z0-9-]*`, maxLabelChars, `letters, digits and "-"`)
)

// Programs lists the files that the plugin's servers are started from, which must be executable.
func Programs(fsys fs.FS) (paths []string) {
	root, err := new(jsondoc.Report).ReadManifest(fsys, ManifestFile)
	if err != nil {
		return nil
	}
	for _, server := range root.Find("/contributes/mcpServers").Items() {
		if command := strings.ReplaceAll(server.Peek("command").Literal(), `\`, "/"); strings.Contains(command, "/") {
			paths = append(paths, path.Clean(command))
		}
	}
	return paths
}

func (r *reader) readServers(v *jsondoc.Value) {
	ids := jsondoc.Unique{}
	for _, item := range r.first(maxServers, list(v)) {
		s := plugin.Server{ID: uniqueID(item, ids), StartTimeout: serverStartTimeout, CallTimeout: serverCallTimeout}
		switch s.Transport = plugin.Transport(item.Get("transport").Required().OneOf("stdio", "http")); s.Transport {
		case plugin.TransportStdio:
			r.readLocalServer(item, s)
		case plugin.TransportHTTP:
			r.readRemoteServer(item, s)
		default:
		}
	}
}

func (r *reader) readLocalServer(item *jsondoc.Value, s plugin.Server) {
	s.Permission = plugin.PermissionLocalServers
	r.needs(item, s.Permission)
	refuseFields(item, "url", "headers")
	command := item.Get("command").Required()
	if name := command.Text(maxPathChars); strings.ContainsAny(name, `/\:`) {
		s.Command = plugin.Template{{From: plugin.FromPackage}, {Text: filepath.FromSlash("/" + r.file(command))}}
	} else {
		s.Command = plugin.Literal(name)
	}
	for _, arg := range list(item.Get("args")) {
		arg.IsString()
		s.Args = append(s.Args, plugin.Literal(arg.Literal()))
	}
	s.Env = references(item.Get("env"), variableGrammar)
	r.m.Servers = append(r.m.Servers, s)
	// A plugin has one sandbox, and a server's has a network.
	r.m.Native = &plugin.Native{Network: plugin.NetworkOpen, Workspace: r.m.Native != nil && r.m.Native.Workspace}
}

func (r *reader) readRemoteServer(item *jsondoc.Value, s plugin.Server) {
	s.Permission = plugin.PermissionRemoteServers
	r.needs(item, s.Permission)
	refuseFields(item, "command", "args", "env")
	s.Headers = references(item.Get("headers"), headerGrammar)
	field := item.Get("url").Required()
	address, err := url.Parse(field.Text(maxTextChars))
	if err != nil || address.Hostname() == "" || address.User != nil {
		field.Failf("must be a URL, without a user name or password")
		return
	}
	host := strings.ToLower(address.Hostname())
	// The owner agrees to this very URL in the review. No other private address is reached that way.
	s.URL, s.Named = plugin.Literal(address.String()), plugin.IsLoopback(host)
	switch {
	case address.Scheme != "https" && (address.Scheme != "http" || !s.Named):
		field.Failf("must be an https URL, or an http one on this machine")
	case !plugin.MatchesAny(r.m.Hosts, host):
		r.unavailable(item.Path(), "Its host is not in net.domains.")
	default:
		r.m.Servers = append(r.m.Servers, s)
	}
}

func refuseFields(server *jsondoc.Value, names ...string) {
	for _, name := range names {
		if field := server.Get(name).Optional(); field.Present() {
			field.Failf("does not go with the transport %q", server.Get("transport").Literal())
		}
	}
}

// references reads an object whose values are strings or {"setting": key}.
func references(object *jsondoc.Value, names jsondoc.Grammar) map[string]plugin.Template {
	templates := map[string]plugin.Template{}
	for _, field := range object.Optional().Fields() {
		switch {
		case !names.Allows(field.Name()):
			field.Failf("must have as its key %s", names.Rule)
		case field.Kind() == '{':
			templates[field.Name()] = plugin.Template{{From: plugin.FromSetting, Text: field.Get("setting").Required().Text(maxLabelChars)}}
		case field.IsString():
			templates[field.Name()] = plugin.Literal(field.Literal())
		}
	}
	return templates
}
