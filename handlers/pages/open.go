package pages

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// dockedHeight is for a view, which fills the room that it is given and has no height of its own.
const dockedHeight = 560

// Wanted names one of a plugin's pages, and says how it is shown.
type Wanted struct {
	// Page is "settings", "panel" or "view", and View the id of that view.
	Page, View string
	// Workspace is the folder that the page works on, as the owner named it. It may be empty.
	Workspace string
	// Theme is "light" or "dark", or empty for a page that follows the console.
	Theme string
}

// Opened is a page that a frame can load.
type Opened struct {
	URL       string
	ExpiresAt time.Time
	// Height is zero for a page that is fitted to its content.
	Height int
}

// Open grants or renews the capability for a page of p, on behalf of the console that made the request r.
func (s *Sites) Open(r *http.Request, token *permission.Token, p *plugin.Plugin, wanted Wanted) (Opened, error) {
	if p.LoadError != "" {
		return Opened{}, plugin.Errorf(plugin.CodeGhostAsleep, "%s did not load: %s", p.Manifest.Name, s.edge.Authority.Readable(token.User, p.LoadError))
	}
	page, err := wanted.in(p)
	if err != nil {
		return Opened{}, err
	}
	console := s.consoleOf(r)
	t := terms{user: token.User, token: token, pluginID: p.ID, installation: p.Installation, console: console.String(), wanted: wanted}
	if t.origin, err = s.origins.of(setup.Scope{User: token.User, Plugin: p}, console); err != nil {
		return Opened{}, err
	}
	if wanted.Workspace != "" {
		if !s.edge.Authority.IsAdmin(token.User) {
			return Opened{}, denied("Only an administrator can give a page a folder on the server.")
		}
		t.workspace = s.files.Workspace(permission.Session{User: token.User, Workdir: wanted.Workspace, ByOwner: true})
		if t.workspace == "" {
			return Opened{}, plugin.Errorf(plugin.CodeInvalidRequest, "A workspace is the absolute path of a folder that exists. "+
				"It cannot be the home directory, a folder above that, or one that holds the host's data or credentials.")
		}
	}
	height := page.Height
	if page.Bridged {
		height = cmp.Or(height, dockedHeight)
		if s.endpoints.Instances.AwaitLoad(r.Context(), token.User, p); !s.contributions.Loaded(token.User, p) {
			// This waits for a plugin that is loading, as after a restart, and says why any other is down.
			instance, err := s.endpoints.Instances.Wake(r.Context(), token.User, p.ID)
			if err != nil {
				return Opened{}, err
			}
			instance.Release()
		}
	}
	expiresAt := time.Now().Add(leaseTerm).UTC().Truncate(time.Second)
	l := &lease{terms: t}
	if l.capability, err = s.capabilityFor(r.Context(), p, t); err != nil {
		return Opened{}, err
	}
	return Opened{URL: l.address("/"+page.Path, ""), ExpiresAt: expiresAt, Height: height}, nil
}

// in returns the wanted page if p has it and may show it now.
func (w Wanted) in(p *plugin.Plugin) (*plugin.Page, error) {
	m := p.Manifest
	var page *plugin.Page
	var needs plugin.Permission
	switch w.Page {
	case "settings":
		page = m.SettingsPage
	case "panel":
		page, needs = m.Panel, plugin.PermissionPanel
	case "view":
		at := slices.IndexFunc(m.Views, func(view plugin.View) bool { return view.ID == w.View })
		if at < 0 {
			return nil, plugin.Errorf(plugin.CodeNotFound, "%s has no view %q.", m.Name, setup.Clip(w.View))
		}
		page, needs = &m.Views[at].Page, plugin.PermissionViews
	}
	switch {
	case page == nil:
		return nil, plugin.Errorf(plugin.CodeNotFound, "%s has no %s page.", m.Name, w.Page)
	case needs != "" && !p.May(needs):
		return nil, plugin.Errorf(plugin.CodePermissionDenied, "%s does not hold the permission %s.", m.Name, needs.As(m.Permissions))
	case page.Bridged && !p.Enabled:
		return nil, plugin.Errorf(plugin.CodeGhostAsleep, "%s is disabled.", m.Name)
	}
	return page, nil
}

// consoleOf returns the origin under which the caller sees the host. The edge has checked both headers.
func (s *Sites) consoleOf(r *http.Request) *url.URL {
	public := s.edge.PublicURL
	if origin := r.Header.Get("Origin"); origin == public.String() || (origin == "" && hostname(r.Host) == public.Hostname() && !isLoopback(public)) {
		return public
	}
	return &url.URL{Scheme: "http", Host: strings.ToLower(r.Host)}
}
