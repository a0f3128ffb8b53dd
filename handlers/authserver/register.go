package authserver

import (
	"net/http"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"plughost/domain/consent"
	"plughost/handlers/edge"
)

// register serves RFC 7591, which lets a server replace what was asked for: every client becomes a public one.
func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Name         string   `json:"client_name"`
		RedirectURIs []string `json:"redirect_uris"`
	}
	body, err := edge.ReadText(w, r, maxBody)
	if err == nil {
		err = edge.Decode(body.Bytes(), &asked)
	}
	if err != nil {
		s.refuse(w, "invalid_client_metadata", err)
		return
	}
	client, err := consent.Register(asked.Name, asked.RedirectURIs)
	if err != nil {
		s.refuse(w, "invalid_redirect_uri", err)
		return
	}
	s.Edge.JSON(w, http.StatusCreated, map[string]any{
		"client_id": client.ID, "client_name": client.Name, "redirect_uris": client.RedirectURIs, "scope": edge.Scope,
		"token_endpoint_auth_method": oidc.AuthMethodNone, "grant_types": publicClient{}.GrantTypes(), "response_types": publicClient{}.ResponseTypes(),
	})
}
