// Package authserver is the OAuth authorization server by which MCP clients sign in to the host. The library's op
// package reads and answers the protocol's messages, and domain/consent decides.
package authserver

import (
	"net/http"
	"strings"
	"sync"

	"github.com/go-chi/chi/v5"
	"github.com/zitadel/oidc/v3/pkg/op"

	"plughost/domain/consent"
	"plughost/handlers/edge"
)

const (
	// authorizePath is a page of the console, which hands its query to Read once a person is signed in.
	authorizePath = "/oauth/authorize"
	tokenPath     = "/oauth/token"
	revokePath    = "/oauth/revoke"
	registerPath  = "/oauth/register"
	metadataPath  = "/.well-known/oauth-authorization-server"
	// maxBody is small because no token answers for these requests.
	maxBody = 16 << 10
	// noRedirect stands in for the redirect_uri of a token request, which OAuth 2.1 has dropped and the library demands.
	noRedirect = "-"
)

// Server serves the metadata, registration, token and revocation endpoints.
type Server struct {
	op.UnimplementedServer
	Edge      *edge.Edge
	Directory *consent.Directory
}

// Serves reports whether a path is among those that Mount adds, or that a client tries in its search for them.
func Serves(path string) bool {
	return path == tokenPath || path == revokePath || path == registerPath || strings.HasPrefix(path, "/.well-known/")
}

// Mount adds the routes.
func (s *Server) Mount(router chi.Router) {
	router.Get(edge.ResourceMetadataPath, s.describeResource)
	router.Get(edge.ResourceMetadataPath+"/*", s.describeResource)
	router.Get(metadataPath, s.describeServer)
	router.Post(registerPath, s.register)

	// Built on first use, since most hosts never need it.
	protocol := sync.OnceValue(func() http.Handler {
		return op.RegisterServer(s, op.Endpoints{Token: op.NewEndpoint(tokenPath), Revocation: op.NewEndpoint(revokePath)}, op.WithServerCORSOptions(nil))
	})
	for _, path := range []string{tokenPath, revokePath} {
		router.Post(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			if err := s.readForm(w, r); err != nil {
				s.refuse(w, "invalid_request", err)
				return
			}
			if r.Form.Get("redirect_uri") == "" {
				r.Form.Set("redirect_uri", noRedirect)
			}
			protocol().ServeHTTP(w, r)
		})
	}
}

// refuse answers in OAuth's shape, which clients read, and not in the host's.
func (s *Server) refuse(w http.ResponseWriter, code string, err error) {
	s.Edge.JSON(w, http.StatusBadRequest, map[string]string{"error": code, "error_description": describe(err)})
}
