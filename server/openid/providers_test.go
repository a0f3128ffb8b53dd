package openid_test

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/go-jose/go-jose/v4"

	"plughost/domain/permission"
	"plughost/server/openid"
)

type object = map[string]any

// answers stands in for a provider, with one JSON answer for each path.
type answers map[string]any

func (a answers) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := json.Marshal(a[r.URL.Path])
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(bytes.NewReader(body))}, err
}

func TestEachProvidersWayOfSayingIt(t *testing.T) {
	const google, attempt = "https://accounts.google.com", permission.Attempt("attempt")
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		client                  openid.Client
		discovery, id, userInfo object
		verified                bool
		groups                  []string
		scope, prompt           string
	}{
		"Google Workspace": {client: openid.Client{Issuer: google}, id: object{"email_verified": true, "hd": "example.com"}, verified: true, prompt: "select_account"},
		"Gmail":            {client: openid.Client{Issuer: google}, id: object{"email_verified": true, "email": "ada@gmail.com"}, verified: true, prompt: "select_account"},
		"a private Google account with an address from work": {client: openid.Client{Issuer: google}, id: object{"email_verified": true}, prompt: "select_account"},
		"the same, trusted":           {client: openid.Client{Issuer: google, TrustEmail: true}, id: object{"email_verified": true}, verified: true, prompt: "select_account"},
		"Entra ID":                    {id: object{"xms_edov": true}, verified: true},
		"Entra ID, as text":           {id: object{"xms_edov": "1"}, verified: true},
		"Entra ID without the claim":  {},
		"Entra ID, an unowned domain": {client: openid.Client{TrustEmail: true}, id: object{"xms_edov": false}},
		"Okta, whose ID token is thin": {
			client: openid.Client{GroupsClaim: "groups"}, discovery: object{"scopes_supported": []string{"openid", "groups"}},
			userInfo: object{"email": "ada@example.com", "email_verified": true, "groups": []string{"staff"}},
			verified: true, groups: []string{"staff"}, scope: "openid groups",
		},
		"Dex, while no group admits": {discovery: object{"scopes_supported": []string{"openid", "groups"}}, id: object{"email_verified": true}, verified: true},
		"Keycloak, with a mapper": {
			client: openid.Client{GroupsClaim: "groups", TrustEmail: true}, id: object{"email_verified": false, "groups": []string{"/staff"}}, groups: []string{"/staff"},
		},
		"a verification of another type": {id: object{"email_verified": []bool{true}}},
	} {
		t.Run(name, func(t *testing.T) {
			issuer := cmp.Or(c.client.Issuer, "https://id.example.com")
			discovery := object{
				"issuer": issuer, "authorization_endpoint": issuer + "/authorize", "token_endpoint": issuer + "/token",
				"jwks_uri": issuer + "/keys", "userinfo_endpoint": issuer + "/userinfo",
			}
			id := object{"iss": issuer, "aud": "plughost", "sub": "1", "nonce": attempt.Nonce(), "exp": time.Now().Add(time.Hour).Unix(), "email": "ada@example.com"}
			userInfo := object{"sub": "1"}
			maps.Copy(discovery, c.discovery)
			maps.Copy(id, c.id)
			maps.Copy(userInfo, c.userInfo)
			claims, _ := json.Marshal(id)
			c.client.Issuer, c.client.ID = issuer, "plughost"
			provider := openid.New(c.client, answers{
				"/.well-known/openid-configuration": discovery,
				"/keys":                             jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public(), KeyID: "1"}}},
				"/token":                            object{"access_token": "a", "id_token": oidctest.SignIDToken(key, "1", "RS256", string(claims))},
				"/userinfo":                         userInfo,
			}, slog.New(slog.DiscardHandler))

			link, err := provider.SignInURL(t.Context(), attempt, true)
			asked, _ := url.Parse(link)
			if query := asked.Query(); err != nil || query.Get("scope") != cmp.Or(c.scope, "openid") || query.Get("prompt") != cmp.Or(c.prompt, "login") {
				t.Errorf("the sign-in begins at %s, %v", link, err)
			}
			who, err := provider.Identify(t.Context(), attempt, "code")
			if err != nil || who.EmailVerified != c.verified || !slices.Equal(who.Groups, c.groups) {
				t.Errorf("the person is %+v, %v", who, err)
			}
		})
	}
}
