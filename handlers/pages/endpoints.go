// Package pages is a plugin's own origin: its pages, and the endpoints that they and its entry script reach with a plain fetch.
package pages

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/broker"
	"plughost/domain/interaction"
	"plughost/domain/media"
	"plughost/domain/models"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/setup"
	"plughost/handlers/edge"
)

// maxBody is the format's limit on a request to these endpoints.
const maxBody = 64 << 10

// Endpoints serves every plugin's origin. Who is asking comes from the context, never from the request.
type Endpoints struct {
	Edge        *edge.Edge
	Store       *setup.Store
	Accounts    *setup.Accounts
	Coordinator *setup.Coordinator
	Board       *interaction.Board
	Instances   *registry.Instances
	Media       *media.Library
	Models      *models.Service
	Locale      string

	router chi.Router
}

type scopeKey struct{}

// request is a request whose body has been read.
type request struct {
	*http.Request
	ctx   context.Context
	scope setup.Scope
	body  jsontext.Value
}

func (r request) key() string { return chi.URLParam(r.Request, "key") }

// endpoint returns the reply's body, or nil for 204.
type endpoint func(r request) (any, error)

// withStatus is a reply whose status is not 200.
type withStatus struct {
	status int
	body   any
}

// Init builds the routes. It is called once, before anything is served.
func (e *Endpoints) Init() {
	e.router = chi.NewRouter()
	e.handle("GET", "/kv", func(r request) (any, error) { return e.Store.KV(r.ctx, r.scope) })
	e.handle("PUT POST", "/kv", func(r request) (any, error) { return nil, e.Store.SaveKV(r.ctx, r.scope, r.body) })
	e.handle("GET", "/secrets", func(r request) (any, error) { return e.Store.Secrets(r.ctx, r.scope) })
	e.handle("PUT POST", "/secrets/{key}", e.saveSecret)
	e.handle("DELETE", "/secrets/{key}", func(r request) (any, error) { return nil, e.Store.DeleteSecret(r.ctx, r.scope, r.key()) })
	e.handle("GET", "/app-context", func(request) (any, error) {
		return map[string]any{"ok": true, "context": broker.NewAppContext(e.Locale)}, nil
	})
	// Only the entry script gets here, and it is awake. Waiting for its start could be waiting for itself.
	e.router.HandleFunc("/wake", func(w http.ResponseWriter, _ *http.Request) {
		e.Edge.JSON(w, http.StatusOK, wakeReply{plugin.StateRunning})
	})
	e.routeOAuth()
	e.routeConnections()
	e.routeMedia()
	e.routeModels()
	e.router.NotFound(servePackageFile)
}

func (e *Endpoints) handle(methods, pattern string, serve endpoint) {
	for method := range strings.FieldsSeq(methods) {
		e.router.MethodFunc(method, pattern, func(w http.ResponseWriter, r *http.Request) {
			body, err := edge.ReadText(w, r, maxBody)
			if err != nil {
				e.Edge.Fail(w, err)
				return
			}
			defer edge.Recycle(body)
			switch reply, err := serve(request{r, r.Context(), scopeOf(r), body.Bytes()}); {
			case err != nil:
				e.Edge.Fail(w, err)
			case reply == nil:
				w.WriteHeader(http.StatusNoContent)
			default:
				status := http.StatusOK
				if special, ok := reply.(withStatus); ok {
					status, reply = special.status, special.body
				}
				e.Edge.JSON(w, status, reply)
			}
		})
	}
}

func withScope(ctx context.Context, scope setup.Scope) context.Context {
	return context.WithValue(ctx, scopeKey{}, scope)
}

func scopeOf(r *http.Request) setup.Scope { return r.Context().Value(scopeKey{}).(setup.Scope) }

func (e *Endpoints) saveSecret(r request) (any, error) {
	var body struct {
		Value string `json:"value"`
	}
	if err := edge.Decode(r.body, &body); err != nil {
		return nil, err
	}
	return nil, e.Store.SaveSecret(r.ctx, r.scope, r.key(), body.Value)
}

func servePackageFile(w http.ResponseWriter, r *http.Request) {
	name, files := strings.TrimPrefix(r.URL.Path, "/"), scopeOf(r).Plugin.Files
	if !fs.ValidPath(name) && name != "" {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	// Not http.ServeFileFS, which lists directories and redirects index.html.
	file, err := files.Open(name)
	if err != nil {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	defer file.Close()
	info, err := file.Stat()
	content, seekable := file.(io.ReadSeeker)
	if err != nil || info.IsDir() || !seekable {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	http.ServeContent(w, r, path.Base(name), info.ModTime(), content)
}

// Serve implements broker.Origin: an entry script's request takes the same routes, without a socket.
func (e *Endpoints) Serve(ctx context.Context, scope setup.Scope, in broker.OriginRequest, body io.Writer) (broker.OriginReply, error) {
	r, err := http.NewRequestWithContext(withScope(ctx, scope), in.Method, in.Path, strings.NewReader(in.Body))
	if err != nil || r.URL.Host != "" {
		return broker.OriginReply{}, plugin.Errorf(plugin.CodeInvalidRequest, "That is not a request to the plugin's own origin.")
	}
	w := &scriptResponse{Writer: body, header: http.Header{}, status: http.StatusOK}
	e.router.ServeHTTP(w, r)
	return broker.OriginReply{Status: w.status, ContentType: w.header.Get("Content-Type")}, nil
}

type scriptResponse struct {
	io.Writer
	header http.Header
	status int
}

func (w *scriptResponse) Header() http.Header    { return w.header }
func (w *scriptResponse) WriteHeader(status int) { w.status = status }
