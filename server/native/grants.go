package native

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"plughost/domain/files"
	"plughost/domain/plugin"
	"plughost/server/sandbox"
)

func grantsOf(s *plugin.Sandbox) map[sandbox.Access]*[]string {
	return map[sandbox.Access]*[]string{sandbox.Read: &s.Read, sandbox.Write: &s.Write, sandbox.Connect: &s.Sockets}
}

func invalid(format string, arguments ...any) error {
	return plugin.Errorf(plugin.CodeInvalidRequest, format, arguments...)
}

// CheckGrants returns the grants as they are to be saved, with real paths, or says which cannot be given.
// Those already held are let through, so that one which has gone stale does not block other changes; each start judges them again.
func (l *Launcher) CheckGrants(wanted, held plugin.Sandbox) (plugin.Sandbox, error) {
	for access, paths := range grantsOf(&wanted) {
		var checked []string
		for _, path := range *paths {
			resolved := path
			if !slices.Contains(*grantsOf(&held)[access], path) {
				var err error
				if resolved, err = l.resolveGrant(path, access); err != nil {
					return wanted, invalid("%.200q cannot be granted. %v", path, err)
				}
			}
			if !slices.Contains(checked, resolved) {
				checked = append(checked, resolved)
			}
		}
		*paths = checked
	}
	if l.opensAllSockets(wanted) {
		return wanted, invalid(allSockets)
	}
	return wanted, nil
}

func (l *Launcher) resolveGrant(path string, access sandbox.Access) (string, error) {
	if !filepath.IsAbs(path) {
		return "", invalid("The path must be absolute.")
	}
	resolved := files.RealPath(path)
	info, err := os.Stat(resolved)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", invalid("It does not exist on the host's machine.")
	case err != nil:
		return "", invalid("The host cannot look at it: %v.", errors.Unwrap(err))
	case access == sandbox.Connect && info.Mode().Type() != fs.ModeSocket:
		return "", invalid("It is not a Unix socket.")
	case access != sandbox.Connect && !info.IsDir() && !info.Mode().IsRegular():
		return "", invalid("It is neither a file nor a folder.")
	}
	return resolved, l.machine.CheckWhole(resolved)
}

// grantRules judges the grants as things are now. What has gone, as an unmounted disk has, is left out.
func (l *Launcher) grantRules(p *plugin.Plugin) (rules []sandbox.Rule, err error) {
	if l.opensAllSockets(p.Sandbox) {
		return nil, refused("it was granted a socket. %s", allSockets)
	}
	for access, paths := range grantsOf(&p.Sandbox) {
		for _, path := range *paths {
			if _, err := os.Lstat(path); err != nil {
				continue
			}
			if err := l.checkAgain(path); err != nil {
				return nil, refused("it was granted %s, which it can no longer have. %v Take the grant back with `plughost sandbox %s --revoke PATH`.", path, err, p.ID)
			}
			rules = append(rules, sandbox.Rule{Path: path, Access: access})
		}
	}
	return rules, nil
}

// checkAgain judges a path that was real when it was approved.
func (l *Launcher) checkAgain(path string) error {
	if files.RealPath(path) != path {
		return invalid("A link has taken its place.")
	}
	return l.machine.CheckWhole(path)
}

const allSockets = "This kernel cannot allow one Unix socket without allowing all, which is a way out of the sandbox. To accept that, trust the plugin too (--trust)."

func (l *Launcher) opensAllSockets(s plugin.Sandbox) bool {
	return len(s.Sockets) > 0 && !s.Trusted && l.Confined() && !l.landlock.SelectsSockets()
}

// linkGrants shows what was granted in the user's home at the same place in the plugin's, where it will look for it.
func (l *Launcher) linkGrants(pluginHome string, s plugin.Sandbox) {
	userHome := files.RealPath(l.machine.Home)
	root, err := os.OpenRoot(pluginHome)
	if err != nil {
		return
	}
	defer root.Close()
	for _, path := range slices.Sorted(slices.Values(slices.Concat(s.Read, s.Write, s.Sockets))) {
		relative, err := filepath.Rel(userHome, path)
		if err == nil && filepath.IsLocal(relative) && root.MkdirAll(filepath.Dir(relative), 0o700) == nil {
			_ = root.Symlink(path, relative) // the link is there already, or something of the plugin's own is
		}
	}
}
