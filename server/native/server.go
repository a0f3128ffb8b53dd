package native

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"plughost/domain/plugin"
	"plughost/server/quickpipe"
)

// The host's variables that a server needs to get out of this network, as a package manager must.
var (
	proxyVariables       = []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy"}
	certificateVariables = []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}
	// containerVariables say where a container engine is.
	containerVariables = []string{"HOME", "PATH", "XDG_RUNTIME_DIR", "DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "CONTAINER_HOST"}
)

// StartServer runs a seat's local MCP server. ownPath lists the folders that the owner set aside for servers' commands;
// empty means the host's PATH. A refusal is a *plugin.ExitError.
func (l *Launcher) StartServer(ctx context.Context, seat plugin.Seat, endpoint *plugin.Endpoint, ownPath string) (*Process, error) {
	p := seat.Plugin
	spec := Spec{Seat: seat, dir: endpoint.Dir, folders: endpoint.Folders, escapes: plugin.EscapesSandbox(endpoint.Command)}
	if spec.escapes && !p.Sandbox.Trusted {
		return nil, refused("it starts through %s, which no sandbox can hold. An owner who trusts it with the whole machine can run `plughost sandbox %s --trust`",
			filepath.Base(endpoint.Command), p.ID)
	}
	if !filepath.IsAbs(spec.dir) {
		spec.dir = filepath.Join(p.Dir, spec.dir)
	}
	find := finder{Launcher: l, ctx: ctx, path: filepath.SplitList(cmp.Or(ownPath, os.Getenv("PATH")))}
	program, err := find.command(endpoint.Command, endpoint.Env["PATH"], spec.dir, p.Dir)
	if err != nil {
		return nil, err
	}
	spec.Argv, spec.tools = append([]string{program}, endpoint.Args...), find.companions(program)
	spec.toolFolders = filepath.SplitList(ownPath)

	passed := slices.Concat(proxyVariables, certificateVariables)
	if spec.escapes {
		passed = append(passed, containerVariables...)
	}
	for _, name := range passed {
		if value := os.Getenv(name); value != "" && !holdsPassword(value) {
			spec.Env = append(spec.Env, name+"="+value)
			if slices.Contains(certificateVariables, name) {
				spec.certificates = append(spec.certificates, filepath.SplitList(value)...)
			}
		}
	}
	for name, value := range endpoint.Env {
		spec.Env = append(spec.Env, name+"="+value)
	}
	process, err := l.Start(ctx, spec)
	if err == nil {
		quickpipe.Widen(process.Stdin.(*os.File))
		quickpipe.Widen(process.Stdout.(output).pipe)
	}
	return process, err
}

// holdsPassword reports whether a proxy's address carries the host's own credential.
func holdsPassword(address string) bool {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	return strings.Contains(address, "@") && (err != nil || parsed.User != nil)
}
