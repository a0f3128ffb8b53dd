package oauth

import (
	"net/url"
	"reflect"
	"strings"
	"testing"

	"plughost/domain/setup"
)

func FuzzAChallengeIsReadWhateverStandsBesideIt(f *testing.F) {
	f.Add(`Negotiate YQ==, Bearer error=insufficient_scope, scope = "a b"`, `a, Bearer scope="x"`, "https://a.example/m")
	f.Add(`Bearer scope="unterminated`, `\`, `"`)
	f.Add("Bearer scope=\"a\x00 \\\"b é\",,", "", "")
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	f.Fuzz(func(t *testing.T, header, realm, address string) {
		for _, scope := range new(Discoverer).ReadRefusal([]string{header}).Scopes {
			if len(scope) > maxScopeLength || strings.ContainsFunc(scope, func(r rune) bool { return r < '!' || r > '~' || r == '"' || r == '\\' }) {
				t.Fatalf("it asks for the scope %q", scope)
			}
		}
		header = `Basic realm="` + quote(realm) + `", bearer realm="` + quote(realm) + `", Resource_Metadata="` + quote(address) + `", scope=a`
		if got := new(Discoverer).ReadRefusal([]string{header}); !reflect.DeepEqual(got, setup.Refusal{MetadataURL: address, Scopes: []string{"a"}}) {
			t.Fatalf("read %+v", got)
		}
	})
}

func FuzzATokenReplyGivesAUsableTokenOrQuotesNoSecret(f *testing.F) {
	const refresh = "the-refresh-token"
	for _, seed := range []string{
		`{"access_token":"a","expires_in":3599.5,"scope":"a,b c"}`, `access_token=a&expires_in=99999999999999`, `{"access_token":"a\n"}`,
		`{"error":"x","error_description":"` + refresh + `"}`, `error=` + refresh, `<p>` + refresh, `{"refresh_token":"` + refresh + `"`,
	} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, body string, succeeds bool) {
		tokens, err := replying(map[bool]int{true: 200, false: 400}[succeeds], body).Refresh(t.Context(), grantBy(authPost), refresh)
		if err != nil && strings.Contains(err.Error(), refresh) {
			t.Fatal(err)
		}
		if err == nil && (!succeeds || tokens.Access == "" || tokens.Refresh == "" || strings.ContainsAny(tokens.Access, "\r\n\x00")) {
			t.Fatalf("took %+v", tokens)
		}
	})
}

func FuzzAResourceCoversOnlyItsOwnOrigin(f *testing.F) {
	for _, seed := range []string{"https://A.example:443/team/", "https://a.example@b.example", "https://a.example:444", "https://a.example/te", "//a.example"} {
		f.Add(seed)
	}
	server := &url.URL{Scheme: "https", Host: "a.example", Path: "/team/mcp"}
	f.Fuzz(func(t *testing.T, resource string) {
		if !covers(resource, server) {
			return
		}
		u, _ := url.Parse(resource)
		if path := strings.TrimSuffix(u.Path, "/"); u.Scheme != "https" || !strings.EqualFold(u.Hostname(), "a.example") ||
			(u.Port() != "" && u.Port() != "443") || (path != "" && path != "/team" && path != "/team/mcp") {
			t.Fatal("it is taken for the server's")
		}
	})
}
