package oauth

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// endpoint answers every request in memory.
type endpoint http.HandlerFunc

func (e endpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	e(w, request)
	response := w.Result()
	response.Request = request
	return response, nil
}

func replying(status int, body string) *Provider {
	return NewProvider(endpoint(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
}

func grantBy(authMethod string) setup.Grant {
	return setup.Grant{
		OAuth:  &plugin.OAuth{TokenURL: "https://login.example/token", ScopeDelimiter: " "},
		Client: setup.Client{ID: "the id", Secret: "client/secret", AuthMethod: authMethod},
		Found:  &setup.Discovery{Resource: "https://a.example/mcp", RevocationURL: "https://login.example/revoke"},
	}
}

func TestAnEndpointsOwnQueryIsKeptButReplacesNothing(t *testing.T) {
	grant := setup.Grant{
		OAuth:  &plugin.OAuth{AuthorizeURL: "https://login.example/a?tenant=t&redirect_uri=https://b.example&response_type=token&scope=all&state=x#top"},
		Client: setup.Client{ID: "c"}, RedirectURI: "back", Scopes: []string{"read"},
	}
	const want = "https://login.example/a?client_id=c&redirect_uri=back&response_type=code&scope=read&state=s&tenant=t"
	if got := new(Provider).AuthorizeURL(grant, "s", ""); got != want {
		t.Fatal(got)
	}
}

func TestAnOddLifetimeDoesNotCostTheTokens(t *testing.T) {
	const unknown, over, later = "unknown", "over", "later"
	for lifetime, want := range map[string]string{
		`3600`: later, `"3600"`: later, `3599.5`: later, `3.6e3`: later, `99999999999999999999`: later,
		`-4294963696`: over, `""`: unknown, `"never"`: unknown, `"NaN"`: unknown, `false`: unknown, `null`: unknown,
	} {
		tokens, err := replying(200, `{"access_token":"a","refresh_token":"new","expires_in":`+lifetime+`}`).Refresh(t.Context(), grantBy(authPost), "old")
		got := over
		if tokens.Expiry.IsZero() {
			got = unknown
		} else if tokens.Expiry.After(time.Now()) {
			got = later
		}
		if err != nil || tokens.Refresh != "new" || got != want {
			t.Errorf("%s gave %+v, %v", lifetime, tokens, err)
		}
	}
}

func TestOnlyABearerTokenIsTaken(t *testing.T) {
	for reply, taken := range map[string]bool{
		`{"access_token":"a"}`: true, `{"access_token":"a","token_type":"bEARER"}`: true, `{"access_token":"a","token_type":"bot"}`: true,
		`{"access_token":"a","token_type":"DPoP"}`: false, `access_token=a&token_type=mac`: false, `{"access_token":"a\r\nHost: b"}`: false,
	} {
		if _, err := replying(200, reply).Exchange(t.Context(), grantBy(authPost), "code", ""); (err == nil) != taken {
			t.Errorf("%s gave %v", reply, err)
		}
	}
}

func TestARefusalRepeatsNothingThatWasSent(t *testing.T) {
	for _, method := range []string{authBasic, authPost} {
		var basic string
		p := NewProvider(endpoint(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			basic = strings.TrimPrefix(r.Header.Get("Authorization"), "Basic ")
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprintf(w, `{"error":"invalid_request","error_description":%q}`, basic+" "+string(body))
		}))
		_, err := p.Refresh(t.Context(), grantBy(method), "the/refresh")
		if said := fmt.Sprint(err); !strings.Contains(said, "invalid_request") || strings.Contains(said, "%2Fsecret") || strings.Contains(said, "%2Frefresh") ||
			(basic != "" && strings.Contains(said, basic[:12])) {
			t.Errorf("%s: %s", method, said)
		}
	}
}

// garbling fails as net/http does for a reply that is not HTTP: by quoting it.
type garbling struct{}

func (garbling) RoundTrip(request *http.Request) (*http.Response, error) {
	return nil, fmt.Errorf("malformed HTTP response %q", request.Header.Get("Authorization"))
}

func TestAGarbledProfileRepeatsNoToken(t *testing.T) {
	_, err := NewProvider(garbling{}).Identify(t.Context(), "https://login.example/me", "the-access-token")
	if said := fmt.Sprint(err); !strings.Contains(said, "Bearer [redacted]") {
		t.Error(said)
	}
}

func TestAGrantIsSentOnceWhateverTheAnswer(t *testing.T) {
	for _, status := range []int{302, 307, 308, 400, 401, 500} {
		sent := 0
		p := NewProvider(endpoint(func(w http.ResponseWriter, _ *http.Request) {
			sent++
			w.Header().Set("Location", "https://login.example/elsewhere")
			w.WriteHeader(status)
		}))
		_, exchanged := p.Exchange(t.Context(), grantBy(authBasic), "code", "")
		_, refreshed := p.Refresh(t.Context(), grantBy(""), "refresh")
		revoked := p.Revoke(t.Context(), grantBy(authPost), setup.Tokens{Access: "a"})
		if sent != 3 || exchanged == nil || refreshed == nil || revoked == nil {
			t.Errorf("status %d: %d requests gave %v, %v, %v", status, sent, exchanged, refreshed, revoked)
		}
	}
}

func TestARevocationAuthenticatesAsATokenRequestDoes(t *testing.T) {
	for _, method := range []string{authNone, authPost, authBasic} {
		var seen []string
		p := NewProvider(endpoint(func(_ http.ResponseWriter, r *http.Request) {
			seen = append(seen, fmt.Sprintf("%q", []string{r.Header.Get("Authorization"), r.PostFormValue("client_id"), r.PostFormValue("client_secret")}))
		}))
		_, _ = p.Refresh(t.Context(), grantBy(method), "r")
		if err := p.Revoke(t.Context(), grantBy(method), setup.Tokens{Refresh: "r"}); err != nil || seen[0] != seen[1] {
			t.Errorf("%s: %v, %v", method, seen, err)
		}
	}
}
