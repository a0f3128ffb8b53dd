// Package rest serves the routes of openapi.yaml, one file to a resource.
package rest

import (
	"context"
	"io/fs"
	"net/http"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-chi/chi/v5"

	"plughost"
	"plughost/domain/broker"
	"plughost/domain/call"
	"plughost/domain/contribution"
	"plughost/domain/event"
	"plughost/domain/files"
	"plughost/domain/importer"
	"plughost/domain/interaction"
	"plughost/domain/market"
	"plughost/domain/media"
	"plughost/domain/models"
	"plughost/domain/palette"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/setup"
	"plughost/domain/ui"
	"plughost/handlers/authserver"
	"plughost/handlers/edge"
	"plughost/handlers/pages"
)

// API implements ServerInterface.
type API struct {
	*edge.Edge
	AuthServer    *authserver.Server
	Contributions *contribution.Registry
	Palette       *palette.Palette
	Broker        *broker.Broker
	Native        Launcher
	Dev           *registry.Dev
	Logs          *registry.Logs
	Audit         AuditLog
	Grants        *permission.Grants
	Files         *files.Service
	Market        *market.Market
	Media         *media.Library
	Models        *models.Service
	UI            *ui.Service
	Sites         *pages.Sites
	Gate          *call.Gate
	Registry      *registry.Registry
	Importer      *importer.Importer
	Instances     *registry.Instances
	Store         *setup.Store
	Accounts      *setup.Accounts
	Coordinator   *setup.Coordinator
	Board         *interaction.Board
	Events        *event.Hub
	Team          *permission.Team
	Reach         Reach
	Metrics       http.Handler
	// Ready returns why the host should be sent no work, if there is a reason.
	Ready func(context.Context) error
	// Stop begins the host's shutdown, and does not wait for it.
	Stop func()
	// Examples holds one folder for each bundled plugin.
	Examples   fs.FS
	Downloader Downloader
	// TempDir takes uploads while they are checked.
	TempDir string
	Version string

	contract func() (*openapi3.T, error)
}

// Mount adds the routes.
func (a *API) Mount(router chi.Router) {
	a.contract = sync.OnceValues(func() (*openapi3.T, error) { return openapi3.NewLoader().LoadFromData(plughost.OpenAPI) })
	// Parsed beside the rest of the start, so that neither the start nor the first request waits for it.
	go func() { _, _ = a.contract() }()

	router.Post("/v1/calls", a.callTool)
	HandlerWithOptions(a, ChiServerOptions{
		BaseRouter: router.With(a.enforceContract),
		ErrorHandlerFunc: func(w http.ResponseWriter, _ *http.Request, err error) {
			a.Fail(w, plugin.Errorf(plugin.CodeInvalidRequest, "%v", err))
		},
	})
}

// answer replies with the value, or with err if there is one.
func (a *API) answer(w http.ResponseWriter, status int, value any, err error) {
	if err != nil {
		a.Fail(w, err)
		return
	}
	a.JSON(w, status, value)
}

func (a *API) done(w http.ResponseWriter, err error) { a.answer(w, http.StatusOK, Done{Ok: true}, err) }

// withBody answers with what serve makes of the request's body.
func withBody[T any](a *API, w http.ResponseWriter, r *http.Request, status int, serve func(body T) (any, error)) {
	var body T
	if raw := accepted(r).body; len(raw) > 0 {
		if err := edge.Decode(raw, &body); err != nil {
			a.Fail(w, err)
			return
		}
	}
	value, err := serve(body)
	a.answer(w, status, value, err)
}

// withScope answers with what serve makes of the caller's state for a plugin, and of the body.
func withScope[T any](a *API, w http.ResponseWriter, r *http.Request, id ID, serve func(setup.Scope, T) (any, error)) {
	withBody(a, w, r, http.StatusOK, func(body T) (any, error) {
		p, err := a.Registry.Get(id)
		if err != nil {
			return nil, err
		}
		return serve(setup.Scope{User: subjectOf(r), Plugin: p}, body)
	})
}

// none is the body of a request that has none.
type none struct{}

func done(err error) (any, error) { return Done{Ok: true}, err }

func tokenOf(r *http.Request) *permission.Token { return accepted(r).token }
