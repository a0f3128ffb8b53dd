package pages

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"plughost/domain/contribution"
	"plughost/domain/event"
	"plughost/domain/files"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/setup"
	"plughost/handlers/edge"
)

// hostPrefix starts the paths that the host adds to a plugin's origin.
const hostPrefix = "/__plughost__/"

var errExpired = denied("This address has expired, or is not one that the console gave. Open the page from the console.")

// Sites serves each plugin's pages on an origin of its own.
type Sites struct {
	edge          *edge.Edge
	registry      *registry.Registry
	contributions *contribution.Registry
	files         *files.Service
	endpoints     *Endpoints
	origins       Origins
	// node is nil on a host of one node.
	node edge.Node

	leases   leases
	channels channels
	// serving is read-locked by each request, so that Close can wait for those that http.Server has let go of.
	serving sync.RWMutex
}

// NewSites returns the sites of the registry's plugins. The caller must Close them.
func NewSites(endpoints *Endpoints, plugins *registry.Registry, contributions *contribution.Registry, folders *files.Service, origins Origins) *Sites {
	s := &Sites{edge: endpoints.Edge, registry: plugins, contributions: contributions, files: folders, endpoints: endpoints, origins: origins}
	plugins.Changes.Subscribe(func(change event.Change) {
		// A revoked token is announced as a change of sessions.
		if change.Lifecycle() || slices.Contains([]event.Reason{event.Session, event.MemberChanged, event.MemberRemoved}, change.Reason) {
			s.leases.endIf(change.User, func(l *lease) bool {
				p, _ := s.pageOf(l)
				return p == nil || change.Reason == event.MemberRemoved || (l.workspace != "" && !s.edge.Authority.IsAdmin(l.user))
			})
		}
	})
	return s
}

// Close ends every capability, with its requests and sockets, and waits for them.
func (s *Sites) Close() {
	s.leases.endIf("", func(*lease) bool { return true })
	s.serving.Lock()
	defer s.serving.Unlock()
}

// FrameSources is the console's frame-src.
func (s *Sites) FrameSources() string { return s.origins.frameSources() }

// Route sends a request for a plugin's origin to its site, and any other to next. Every call passes here.
func (s *Sites) Route(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.origins.serves(r.Host) {
			s.serve(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// visit is a request of a page that has shown its capability.
type visit struct {
	*http.Request
	lease *lease
	scope setup.Scope
	// bridged pages have pluginBridge instead of the endpoints and channels.
	bridged bool
}

func (s *Sites) serve(w http.ResponseWriter, r *http.Request) {
	if s.forwarded(w, r) {
		return
	}
	s.serving.RLock()
	defer s.serving.RUnlock()
	isolate(w.Header())
	v, err := s.admit(r)
	if err != nil {
		s.edge.Fail(w, err)
		return
	}
	w.Header().Set("Content-Security-Policy", contentPolicy(v))

	ctx, cancel := context.WithCancel(plugin.WithActor(withScope(r.Context(), v.scope), "plugin"))
	defer cancel()
	defer context.AfterFunc(v.lease.life, cancel)()
	v.Request = r.WithContext(ctx)

	switch path := r.URL.Path; {
	case path == scriptPath:
		serveScript(w, pageScript)
	case v.bridged && path == bridgeScriptPath:
		serveScript(w, bridgeScript+storageScript)
	case v.bridged && path == bridgePath:
		s.serveBridge(w, v)
	case !v.bridged && path == "/wake":
		s.wake(w, v)
	case !v.bridged && path == channelsPath:
		s.serveChannels(w, v)
	case s.serveDocument(w, v):
	case v.bridged:
		servePackageFile(w, v.Request)
	default:
		s.endpoints.router.ServeHTTP(w, v.Request)
	}
}

func (s *Sites) admit(r *http.Request) (visit, error) {
	l := s.leases.find(capabilityOf(r))
	var p *plugin.Plugin
	var page *plugin.Page
	if l != nil && l.origin.Hostname() == hostname(r.Host) {
		p, page = s.pageOf(l)
	}
	if p == nil {
		return visit{}, errExpired
	}
	if origin := r.Header.Get("Origin"); origin != "" && origin != l.origin.String() {
		return visit{}, denied("Only the plugin's own pages may use its origin.")
	}
	if r.Header.Get("Service-Worker") != "" {
		return visit{}, denied("A plugin's page may not install a service worker, which would outlive it.")
	}
	// The capability is itself a secret, so the rule holds for every request. It knows the host only by the console's names.
	asConsole := *r
	asConsole.Host = s.origins.consoleHost()
	return visit{r, l, setup.Scope{User: l.token.User, Plugin: p}, page.Bridged}, s.edge.RequirePrivate(&asConsole)
}

// pageOf returns the plugin and its page as they now are, or nil if the lease's token, installation or page is gone.
func (s *Sites) pageOf(l *lease) (*plugin.Plugin, *plugin.Page) {
	select {
	case <-l.token.Revoked():
		return nil, nil
	default:
	}
	if p, err := s.registry.Get(l.pluginID); err == nil && p.Installation == l.installation {
		if page, err := l.wanted.in(p); err == nil {
			return p, page
		}
	}
	return nil, nil
}

// capabilityOf finds the capability in a page's own address, which is the Referer of all that the page loads.
// A cookie would not do: the frame is cross-site to the console, and browsers may give it none.
func capabilityOf(r *http.Request) string {
	if own := r.URL.Query().Get(capabilityParam); own != "" {
		return own
	}
	referer, err := url.Parse(r.Referer())
	if err != nil || hostname(referer.Host) != hostname(r.Host) {
		return ""
	}
	return referer.Query().Get(capabilityParam)
}

func hostname(hostPort string) string { return strings.ToLower((&url.URL{Host: hostPort}).Hostname()) }

func denied(reason string) error { return plugin.Errorf(plugin.CodePermissionDenied, "%s", reason) }

// wake starts the entry script. One that cannot start is no failure here: its state says why.
func (s *Sites) wake(w http.ResponseWriter, v visit) {
	if err := s.endIfMoved(v.lease); err != nil {
		s.edge.Fail(w, err)
		return
	}
	instances := s.endpoints.Instances
	if instance, err := instances.Wake(v.Context(), v.scope.User, v.scope.Plugin.ID); err == nil {
		defer instance.Release()
	}
	state, _ := instances.Status(v.scope.User, v.scope.Plugin)
	s.edge.JSON(w, http.StatusOK, wakeReply{state})
}

type wakeReply struct {
	State plugin.State `json:"state"`
}
