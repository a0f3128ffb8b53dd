// Package idp is a stand-in OpenID provider. Its sign-in page takes any email, and no password.
package idp

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"
)

// The one client that the provider knows.
const (
	ClientID     = "plughost"
	ClientSecret = "oidc-client-secret-5f1c9e"
)

const signInPage = `<!doctype html><html lang="en"><title>Stand-in provider</title>
<main><form method="post"><label>Email <input name="email" autofocus></label> <button>Continue</button></form></main></html>`

// Provider listens on loopback until it is closed. Its URL is its issuer.
type Provider struct {
	*httptest.Server
	// Down makes every request fail.
	Down atomic.Bool

	key *ecdsa.PrivateKey
	// grants are by code, and userInfo by access token.
	grants, userInfo sync.Map
}

type grant struct {
	request      url.Values
	id, userInfo map[string]any
}

// Start returns a provider that is listening.
func Start() *Provider {
	p, routes := &Provider{}, http.NewServeMux()
	p.key, _ = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	routes.HandleFunc("GET /.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, map[string]any{
			"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token", "jwks_uri": p.URL + "/keys",
			"userinfo_endpoint": p.URL + "/userinfo", "id_token_signing_alg_values_supported": []string{"ES256"},
		})
	})
	routes.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: p.key.Public(), KeyID: "1", Algorithm: "ES256", Use: "sig"}}})
	})
	routes.HandleFunc("GET /authorize", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(signInPage)) })
	routes.HandleFunc("POST /authorize", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, p.Approve(r.URL.String(), Person{Email: r.PostFormValue("email")}).String(), http.StatusSeeOther)
	})
	routes.HandleFunc("POST /token", p.exchange)
	routes.HandleFunc("GET /userinfo", func(w http.ResponseWriter, r *http.Request) {
		info, _ := p.userInfo.Load(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		answer(w, http.StatusOK, info)
	})
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.Down.Load() {
			http.Error(w, "down", http.StatusBadGateway)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	return p
}

// Person is who signs in: by default with a verified email, and a subject and a name made from it.
type Person struct {
	Email string
	// Claims replace those of the ID token; nil removes one. UserInfo is said only at that endpoint.
	Claims, UserInfo map[string]any
}

// Approve signs the person in at an authorization URL, and returns where their browser is sent.
func (p *Provider) Approve(authorizationURL string, who Person) *url.URL {
	asked, _ := url.Parse(authorizationURL)
	request, code := asked.Query(), rand.Text()
	name, _, _ := strings.Cut(who.Email, "@")
	id := map[string]any{
		"iss": p.URL, "aud": request.Get("client_id"), "nonce": request.Get("nonce"), "iat": time.Now().Unix(), "exp": time.Now().Add(time.Hour).Unix(),
		"sub": "sub-" + who.Email, "email": who.Email, "email_verified": true, "name": name,
	}
	maps.Copy(id, who.Claims)
	maps.DeleteFunc(id, func(_ string, value any) bool { return value == nil })
	userInfo := map[string]any{"sub": id["sub"]}
	maps.Copy(userInfo, who.UserInfo)
	p.grants.Store(code, grant{request, id, userInfo})
	back, _ := url.Parse(request.Get("redirect_uri"))
	back.RawQuery = url.Values{"code": {code}, "state": {request.Get("state")}}.Encode()
	return back
}

func (p *Provider) exchange(w http.ResponseWriter, r *http.Request) {
	if id, secret, _ := r.BasicAuth(); id != ClientID || secret != ClientSecret {
		answer(w, http.StatusUnauthorized, map[string]any{"error": "invalid_client", "error_description": "wrong secret " + secret})
		return
	}
	stored, _ := p.grants.LoadAndDelete(r.PostFormValue("code"))
	g, found := stored.(grant)
	if !found || g.request.Get("redirect_uri") != r.PostFormValue("redirect_uri") || !strings.Contains(g.request.Get("scope"), "openid") ||
		g.request.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) {
		answer(w, http.StatusBadRequest, map[string]any{"error": "invalid_grant"})
		return
	}
	claims, _ := json.Marshal(g.id)
	access := rand.Text()
	p.userInfo.Store(access, g.userInfo)
	answer(w, http.StatusOK, map[string]any{"access_token": access, "token_type": "Bearer", "id_token": oidctest.SignIDToken(p.key, "1", "ES256", string(claims))})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
