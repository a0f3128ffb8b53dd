package pages

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// Opened is a page that a frame can load.
type Opened struct {
	URL       string
	ExpiresAt time.Time
	// Height is zero for a page that is fitted to its content.
	Height int
}

// Open grants or renews the capability for the pages of p, on behalf of the console that made the request r.
// name is "settings" or "panel", and theme "light", "dark" or empty.
func (s *Sites) Open(r *http.Request, token *permission.Token, p *plugin.Plugin, name, theme string) (Opened, error) {
	if p.LoadError != "" {
		return Opened{}, plugin.Errorf(plugin.CodeGhostAsleep, "%s did not load: %s", p.Manifest.Name, p.LoadError)
	}
	page := map[string]*plugin.Page{"settings": p.Manifest.SettingsPage, "panel": p.Manifest.Panel}[name]
	if page == nil {
		return Opened{}, plugin.Errorf(plugin.CodeNotFound, "%s has no %s page.", p.Manifest.Name, name)
	}
	console := s.consoleOf(r)
	origin, err := s.origins.of(setup.Scope{User: token.User, Plugin: p}, console)
	if err != nil {
		return Opened{}, err
	}
	expiresAt := time.Now().Add(leaseTerm).UTC().Truncate(time.Second)
	l, err := s.leases.grant(terms{
		token: token, pluginID: p.ID, installation: p.Installation, origin: origin, console: console.String(), theme: theme,
	})
	if err != nil {
		return Opened{}, err
	}
	return Opened{URL: l.address("/"+page.Path, ""), ExpiresAt: expiresAt, Height: page.Height}, nil
}

// consoleOf returns the origin under which the caller sees the host. The edge has checked both headers.
func (s *Sites) consoleOf(r *http.Request) *url.URL {
	public := s.edge.PublicURL
	if origin := r.Header.Get("Origin"); origin == public.String() || (origin == "" && hostname(r.Host) == public.Hostname() && !isLoopback(public)) {
		return public
	}
	return &url.URL{Scheme: "http", Host: strings.ToLower(r.Host)}
}
