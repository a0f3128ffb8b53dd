package files

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"plughost/domain/plugin"
)

// credentialPlaces are refused wherever they lie, and under any name that those in the home directory go by.
var credentialPlaces = []string{
	".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store", ".pki",
	".netrc", "_netrc", ".git-credentials", ".pgpass", ".pypirc", ".vault-token", ".cargo/credentials.toml",
	".claude/.credentials.json", ".codex/auth.json",
	".config/gh", ".config/glab-cli", ".config/gcloud", ".config/git/credentials", "AppData/Roaming/GitHub CLI", "AppData/Roaming/gcloud",

	".local/share/keyrings", ".local/share/kwalletd", "Library/Keychains",
	"AppData/Roaming/Microsoft/Credentials", "AppData/Local/Microsoft/Credentials", "AppData/Roaming/Microsoft/Protect",

	".mozilla", ".thunderbird", ".config/mozilla", ".config/google-chrome", ".config/chromium", ".config/microsoft-edge",
	".config/BraveSoftware", ".config/vivaldi", ".config/opera", "snap/chromium/common", ".var/app",
	"Library/Cookies", "Library/Safari", "Library/Containers/com.apple.Safari", "Library/Application Support/Firefox",
	"Library/Application Support/Google/Chrome", "Library/Application Support/Chromium", "Library/Application Support/Arc",
	"Library/Application Support/Microsoft Edge", "Library/Application Support/BraveSoftware",
	"AppData/Roaming/Mozilla", "AppData/Local/Google/Chrome", "AppData/Local/Chromium", "AppData/Local/Microsoft/Edge",
	"AppData/Local/BraveSoftware",
}

// systemPlaces hold devices, other processes' memory or the machine's own secrets.
var systemPlaces = []string{"/proc", "/sys", "/dev", "/run/secrets", "/etc/ssh", "/etc/shadow", "/etc/ssl/private"}

// agentFolders hold an agent's or an editor's configuration, and may hold its checkouts under "worktrees".
var agentFolders = []string{".claude", ".cursor", ".codex", ".gemini", ".windsurf", ".agents", ".continue", ".roo", ".vscode", ".idea", ".zed"}

// steeringNames are what git, agents and editors obey: writing there is as good as running a command.
var steeringNames = slices.Concat(agentFolders, []string{
	".git", ".gitconfig", ".gitmodules", ".hg", ".husky", ".devcontainer", ".envrc",
	".mcp.json", ".claude.json", ".cursorrules", ".windsurfrules", ".clinerules", ".aider.conf.yml", "opencode.json",
	"CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", "copilot-instructions.md",
})

var errProtected = refusal("It is the host's data, or a place for credentials or of the system, which no plugin may reach.")

// Machine says where things are on the host's machine. Home and ConfigDir may be empty.
type Machine struct {
	Home      string
	ConfigDir string
	DataDir   string
	// HostFiles are the host's configuration and keys, which may be outside DataDir.
	HostFiles []string
}

// guard is the protected places as they are at one moment. Knowing them by identity as well as by
// name finds them behind a link, a mount or another spelling.
type guard struct {
	home, dataDir string
	protected     []fs.FileInfo
	// isAdmin is asked at each use, since a ticket outlasts its making. It is nil for the host's own checks.
	isAdmin func() bool
}

// errMember is all that a member learns of any path.
var errMember = refusal("Only an administrator can use files and folders on the server.")

// guardFor is the one way to the server's files.
func (s *Service) guardFor(user plugin.UserID) *guard {
	g := s.Machine.guard()
	g.isAdmin = func() bool { return s.Authority.IsAdmin(user) }
	return g
}

func (g *guard) isClosed() bool { return g.isAdmin != nil && !g.isAdmin() }

func (m Machine) guard() *guard {
	g := &guard{home: RealPath(m.Home), dataDir: RealPath(m.DataDir)}
	paths := slices.Concat([]string{m.DataDir}, m.HostFiles, systemPlaces)
	for _, name := range credentialPlaces {
		paths = append(paths, filepath.Join(m.Home, name))
		if setting, ok := strings.CutPrefix(name, ".config/"); ok && m.ConfigDir != filepath.Join(m.Home, ".config") {
			paths = append(paths, filepath.Join(m.ConfigDir, setting))
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			g.protected = append(g.protected, info)
		}
	}
	return g
}

// RealPath resolves links where the path exists on this machine.
func RealPath(path string) string {
	if path == "" {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, path)
}

func (g *guard) forbidsPath(path string) bool {
	names := foldedNames(path)
	for i := range names {
		if slices.ContainsFunc(credentialPlaces, func(place string) bool { return startsWith(names[i:], place) }) {
			return true
		}
	}
	return Within(g.dataDir, path) || slices.ContainsFunc(systemPlaces, func(place string) bool { return Within(place, path) })
}

// forbids judges one file or folder. Its ancestors are judged on the way to it.
func (g *guard) forbids(p place) bool {
	return g.forbidsPath(p.path) || slices.ContainsFunc(g.protected, func(info fs.FileInfo) bool { return os.SameFile(info, p.info) })
}

// holdsHome reports whether a folder is the home directory, one of its ancestors, or a whole volume.
func (g *guard) holdsHome(folder place) bool {
	for path := g.home; ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, folder.info) {
			return true
		}
		if path == filepath.Dir(path) {
			return folder.path == filepath.Dir(folder.path)
		}
	}
}

// steers reports whether a write to the path changes what git or an agent does.
func steers(path string) bool {
	names := foldedNames(path)
	for i, name := range names {
		checkout := among(agentFolders, name) && len(names) > i+3 && names[i+1] == "worktrees"
		if among(steeringNames, name) && !checkout {
			return true
		}
	}
	return false
}
