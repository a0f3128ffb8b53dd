package server

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/language"

	"plughost/domain/registry"
	"plughost/handlers/pages"
	"plughost/server/engine"
	"plughost/server/logging"
	"plughost/server/tlscert"
)

// Config is everything that can be set about a host.
type Config struct {
	// File is the configuration file that was read, if there was one.
	File    string
	DataDir string
	Addr    string
	// PublicURL is where browsers and clients reach the host, if that is not Addr.
	PublicURL string
	// PagesDomain is a domain whose subdomains all lead to the host, for plugins' pages. Empty means localhost.
	PagesDomain string
	// DatabaseURL names a PostgreSQL database, and makes the host one node of any number. It may hold a password.
	DatabaseURL string
	// SharedDir is the volume on which every node finds plugins' own data.
	SharedDir string
	// NodeAddr is where the other nodes reach this one. Empty means any port of the address from which it reaches the database.
	NodeAddr string
	OIDC     OIDC
	// Node is the path of Node.js. Empty means the one on PATH.
	Node string
	// ServerPath is where an MCP server's command is sought, and where it seeks its own. Empty means PATH.
	ServerPath string
	// ServerStartTimeout is how long an MCP server has to start, a first download included.
	ServerStartTimeout time.Duration
	// ClientMetadataURL is where the owner publishes the host's OAuth client metadata document, if not under PublicURL.
	ClientMetadataURL string
	// VaultKey is the master key in base64. Empty means the key in the data directory.
	VaultKey string
	// Locale picks the language of plugins' text; a POSIX name such as zh_CN.UTF-8 will do.
	Locale string
	// SetupTimeout is how long a card stays open.
	SetupTimeout time.Duration
	// MCPHold and CallTimeout are zero for the defaults of each client and each format.
	MCPHold     time.Duration
	CallTimeout time.Duration
	// IdleTimeout is how long an unused plugin keeps its process.
	IdleTimeout time.Duration
	// MaxProcesses and MaxMemberProcesses are the ceilings of one node of a team or a cluster.
	MaxProcesses, MaxMemberProcesses int
	// HookTimeout, HandlerTimeout and RestartBackoff are described by registry.Budgets.
	HookTimeout    time.Duration
	HandlerTimeout time.Duration
	RestartBackoff time.Duration
	// UpdateInterval is the time between the market's checks for updates. Zero means none.
	UpdateInterval time.Duration
	// ShutdownGrace is how long dispatched calls have to finish when the host stops.
	ShutdownGrace time.Duration
	// ShutdownDelay is how long the host goes on serving, while not ready, before that.
	ShutdownDelay time.Duration
	// TLS is empty for plain HTTP.
	TLS     tlscert.Files
	Log     logging.Options
	Scripts engine.Limits
	Version string
}

// DefaultConfig holds the defaults of everything but DataDir.
func DefaultConfig() Config {
	return Config{
		Addr: "127.0.0.1:7466", SetupTimeout: 10 * time.Minute, IdleTimeout: 5 * time.Minute, ShutdownGrace: 10 * time.Second,
		HookTimeout: 5 * time.Second, HandlerTimeout: 30 * time.Second, RestartBackoff: time.Second, ServerStartTimeout: 2 * time.Minute,
		MaxProcesses: 256, MaxMemberProcesses: 32,
		UpdateInterval: 6 * time.Hour, OIDC: defaultOIDC(), Log: logging.Options{Format: "text", Level: "info"},
		Scripts: engine.Limits{Heap: 64 << 20, Load: 15 * time.Second, Turn: 30 * time.Second},
	}
}

// Validate returns the first fault that can be found without starting a host.
func (c Config) Validate() error {
	for _, setting := range []struct {
		name         string
		value, least time.Duration
	}{
		{"setup-timeout", c.SetupTimeout, 1}, {"idle-timeout", c.IdleTimeout, 1}, {"hook-timeout", c.HookTimeout, 1},
		{"script-load-timeout", c.Scripts.Load, 1}, {"script-busy-timeout", c.Scripts.Turn, 1}, {"handler-timeout", c.HandlerTimeout, 1},
		{"restart-backoff", c.RestartBackoff, 1}, {"server-start-timeout", c.ServerStartTimeout, 1},
		{"mcp-hold", c.MCPHold, 0}, {"call-timeout", c.CallTimeout, 0}, {"shutdown-grace", c.ShutdownGrace, 0}, {"shutdown-delay", c.ShutdownDelay, 0},
	} {
		if setting.value < setting.least {
			return fmt.Errorf("--%s must be a positive duration, such as 30s", setting.name)
		}
	}
	if min(c.MaxProcesses, c.MaxMemberProcesses) < 2 {
		return errors.New("--max-processes and --max-member-processes must be at least 2, since only half of each is for services")
	}
	if c.UpdateInterval < 0 {
		return errors.New("the update interval must be a duration such as 6h, or 0 for no automatic checks")
	}
	if _, _, err := net.SplitHostPort(c.Addr); err != nil {
		return fmt.Errorf("--addr must be a host and a port, such as 127.0.0.1:7466: %w", err)
	}
	if c.PublicURL != "" {
		public, err := parsePublicURL(c.PublicURL)
		if err != nil {
			return err
		}
		if err := pages.CheckTeamDomain(c.PagesDomain, public); err != nil && c.Team() {
			return err
		}
		if c.ServesTLS() && public.Scheme != "https" {
			return fmt.Errorf("the host serves TLS, so the public URL %s must start with https://", public)
		}
	}
	if c.ServesTLS() {
		if _, err := c.TLS.Load(); err != nil {
			return err
		}
	}
	if err := c.validateTeam(); err != nil {
		return err
	}
	if err := c.ValidateStorage(); err != nil {
		return err
	}
	_, err := logging.New(io.Discard, c.Log)
	return err
}

// ServesTLS reports whether Addr takes HTTPS.
func (c Config) ServesTLS() bool { return c.TLS != tlscert.Files{} }

// hostFiles are kept from plugins: they hold other plugins' data, the choice of programs that the host runs, or a secret.
func (c Config) hostFiles() (paths []string) {
	for _, path := range []string{c.SharedDir, c.File, c.TLS.Key, c.OIDC.SecretFile} {
		if absolute, err := filepath.Abs(path); path != "" && err == nil {
			paths = append(paths, absolute)
		}
	}
	return paths
}

func (c Config) scheme() string {
	if c.ServesTLS() {
		return "https"
	}
	return "http"
}

func (c Config) budgets() registry.Budgets {
	return registry.Budgets{Load: c.Scripts.Load, Hook: c.HookTimeout, Handler: c.HandlerTimeout, Backoff: c.RestartBackoff}
}

// locale returns the nearest of the locales that plugins are translated into.
func (c Config) locale() string {
	name, _, _ := strings.Cut(c.Locale, ".")
	base, _ := language.Make(name).Base()
	if locale, translated := map[string]string{"zh": "zh-CN", "ja": "ja", "ko": "ko"}[base.String()]; translated {
		return locale
	}
	return "en"
}

// localURL is how a program on this machine reaches a listener.
func localURL(scheme string, listening netip.AddrPort) string {
	if listening.Addr().IsUnspecified() {
		listening = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), listening.Port())
	}
	return scheme + "://" + listening.String()
}

// parsePublicURL returns the URL as a browser would spell it in Origin.
func parsePublicURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.ToLower(strings.TrimRight(text, "/")))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
		return nil, fmt.Errorf("the public URL %q must be a scheme and a host with no path, such as https://plughost.example.com", text)
	}
	u.Host = strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u, nil
}
