package server

import (
	"net/http"
	"sync"

	"github.com/go-chi/chi/v5"

	"plughost/domain/plugin"
	"plughost/examples"
	"plughost/handlers/authserver"
	"plughost/handlers/console"
	"plughost/handlers/events"
	"plughost/handlers/rest"
	"plughost/server/datadir"
	"plughost/web"
)

func (h *Host) routes(dir datadir.Dir) (http.Handler, error) {
	s := &h.services
	router := chi.NewRouter()
	router.Use(s.edge.CheckHost, s.edge.AdmitClientPages(authserver.Serves), s.edge.AdmitEmbedders)
	router.Handle("/callback", s.callback)
	h.routeClientMetadata(router)
	router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		// A redirect URI that the owner set may have any path on the host's own port.
		if r.URL.Query().Has("state") {
			s.callback.ServeHTTP(w, r)
			return
		}
		s.edge.Fail(w, plugin.Errorf(plugin.CodeNotFound, "There is no such route. /docs lists them."))
	})
	router.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) {
		s.edge.Fail(w, plugin.Errorf(plugin.CodeMethodNotAllowed, "This route does not take %.20s. /docs lists what it takes.", r.Method))
	})

	sameOrigin := router.With(s.edge.CheckOrigin)
	h.routeMCP(sameOrigin)
	h.routeProfiles(sameOrigin)
	streams := events.New(s.edge, s.board)
	h.onClose(streams.Close)
	sameOrigin.Method(http.MethodGet, "/v1/events", s.metrics.CountSockets(streams))
	api := &rest.API{
		Contributions: s.contributions, Palette: s.palette, Broker: s.broker, Native: s.native, Dev: s.dev, Logs: s.logs, Audit: s.audit,
		Grants: s.grants, Files: s.files, Media: s.media, Models: s.models, UI: s.ui, Sites: s.sites, Importer: h.newImporter(), Market: s.market,
		Edge: s.edge, Gate: s.gate, Registry: s.registry, Instances: s.instances, Store: s.store, Accounts: s.accounts,
		Coordinator: s.coordinator, Board: s.board, Examples: examples.Files, TempDir: dir.Path(datadir.Temp), Version: h.config.Version,
		Downloader: h.newDownloader(), Reach: h.reach(), Team: s.team, Events: s.hub, Ready: h.ready, Stop: sync.OnceFunc(func() { close(h.stopAsked) }), Metrics: s.metrics.Handler(),
	}
	api.AuthServer, s.edge.Clients.OnToken = s.authServer, api.AnnounceToken
	s.authServer.Mount(sameOrigin)
	api.Mount(sameOrigin)
	return s.edge.Trace(h.asNode(s.sites.Route(router))), console.Mount(sameOrigin, web.Files(), s.sites.FrameSources())
}
