package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

const (
	ada   = "ada@example.com"
	grace = "grace@example.com"
)

type oauthHost struct {
	*harness.Host
	t        *testing.T
	provider *harness.Provider
	console  *harness.Events
}

// startWithOAuthPlugin gives a host whose plugin "p" needs the sign-in "account".
func startWithOAuthPlugin(t *testing.T, oauth M) oauthHost {
	t.Helper()
	h := start(t)
	h.Install(probe("p", signIn("account", oauth)))
	return oauthHost{h, t, h.NewProvider(authHost, apiHost), h.Watch()}
}

func (h oauthHost) startSignIn() string {
	h.t.Helper()
	return h.OK("POST", "/v1/plugins/p/oauth/account/connect", nil).Text("openUrl")
}

func (h oauthHost) connect(user string) {
	h.t.Helper()
	page := h.provider.SignIn(h.startSignIn(), user)
	expectEqual(h.t, "the status of "+page.Body, page.Status, 200)
}

func (h oauthHost) expectUser(args M, user string) {
	h.t.Helper()
	h.Call("p", "fetch", args).Expect(h.t, "result.body", `{"email":"`+user+`"}`)
}

func (h oauthHost) expectTokenRequests(grantType string, want int) {
	h.t.Helper()
	got := 0
	for _, request := range h.Net.Requests(authHost) {
		if strings.Contains(request.Body, "grant_type="+grantType) {
			got++
		}
	}
	expectEqual(h.t, "the number of "+grantType+" requests", got, want)
}

// runOutAtOnce makes the first access token of each sign-in one that has already run out.
func runOutAtOnce(grantType string, reply M) {
	if grantType == "authorization_code" {
		reply["expires_in"] = -1
	}
}

func TestCallsWaitForOneSignInThenRunOnce(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	first, second := h.NewAgent(nil).ConnectMCP(oldRevision).Begin("p", "fetch", getAPI), h.Begin("p", "fetch", getAPI)
	card := h.console.CardFor(first).Expect(t, "steps.0.destination.signInHost", authHost)

	openURL := h.Run(card, "oauth_connect").Text("openUrl")
	waiting := h.console.Updated(card, "steps.0.phase", "waiting_external")
	h.Run(waiting, "oauth_connect").Expect(t, "openUrl", openURL)
	h.Run(h.console.CardFor(second), "oauth_connect").Expect(t, "openUrl", openURL)
	query := harness.Query(t, openURL)
	expectEqual(t, "the request", fmt.Sprint(query["code_challenge_method"], query["redirect_uri"], query["scope"]), "[S256] ["+h.URL+"/callback] [read write]")
	h.Get("/v1/plugins/p").Expect(t, "state", "off")

	redirect := h.provider.Consent(openURL, ada)
	harness.Contains(t, harness.Browse(redirect).Body, "Probe p · Connected")
	first.Wait().Expect(t, "result.body", `{"email":"`+ada+`"}`)
	second.Wait().Expect(t, "result.status", "200")
	expectRequests(t, h.Host, apiHost, 2)
	h.console.Updated(card, "steps.0.phase", "verifying")
	h.console.Updated(card, "outcome", "ready")

	expectEqual(t, "the status of a replayed redirect", harness.Browse(redirect).Status, 400)
	h.expectTokenRequests("authorization_code", 1)
	h.Call("p", "origin", M{"path": "/oauth"}).Says(t, "result.body", `"label":"`+ada+`","status":"connected","isDefault":true`)
	h.Restart()
	h.expectUser(getAPI, ada)
	h.AssertNoLeak(h.provider.Issued()...)
}

func TestASignInOutlivesItsCallAndTheHost(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h := startWithOAuthPlugin(t, M{"redirectPort": harness.FreePort(t)})
	call := h.Begin("p", "echo", M{"mark": "cancelled"})
	card := h.console.CardFor(call)
	openURL := h.Run(card, "oauth_connect").Text("openUrl")
	h.Cancel(h.console.Updated(card, "steps.0.phase", "waiting_external"))
	call.Wait().Fails(t, 409, "SETUP_CANCELLED")

	h.Restart()
	expectEqual(t, "the status", h.provider.SignIn(openURL, ada).Status, 200)
	expectRan(t, h.Host, "[]")
}

func TestAFailedSignInShowsWhyAndAllowsAnotherTry(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	call := h.Begin("p", "fetch", getAPI)
	card := h.console.CardFor(call)
	for _, failure := range []struct{ query, code, says string }{
		{"&error=access_denied", "AUTH_CANCELLED", "declined"},
		{"&error=invalid_scope&error_description=" + url.QueryEscape("<b>no</b>"), "AUTH_FAILED", "invalid_scope: <b>no</b>"},
		{"&iss=" + url.QueryEscape("https://"+otherHost), "AUTH_FAILED", "another provider"},
	} {
		redirect := h.provider.Consent(h.Run(card, "oauth_connect").Text("openUrl"), ada)
		expectEqual(t, "the status of a wrong state", harness.Browse(h.URL+"/callback?code=x&state=wrong").Status, 400)
		if page := harness.Browse(redirect + failure.query); page.Status != 400 || strings.Contains(page.Body, "<b>") {
			t.Fatalf("the page is %d %s", page.Status, page.Body)
		}
		card = h.console.Updated(card, "steps.0.phase", "failed").Expect(t, "steps.0.errorCode", failure.code).Says(t, "steps.0.errorMessage", failure.says)
	}
	expectRequests(t, h.Host, authHost, 0)
	harness.Browse(h.provider.Consent(h.Run(card, "oauth_connect").Text("openUrl"), ada) + "&iss=https://" + authHost)
	call.Wait().Expect(t, "result.status", "200")
}

func TestSeveralAccounts(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	h.connect(ada)
	h.connect(grace)
	h.connect(ada)
	accounts := h.Get("/v1/plugins/p/oauth").Expect(t, "oauth.0.accounts.#.label", `["`+ada+`","`+grace+`"]`)
	adaID, graceID := accounts.Text(firstAccount+"id"), accounts.Text("oauth.0.accounts.1.id")

	h.expectUser(getAPI, ada)
	h.expectUser(M{"url": getAPI["url"], "authAccount": graceID}, grace)
	h.Call("p", "fetch", M{"url": getAPI["url"], "authAccount": "nobody"}).Says(t, "result.message", "no account")

	// Mail must never go out from another account just because the default one has died.
	h.provider.Revoke(ada)
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "401")
	call := h.Begin("p", "fetch", getAPI)
	h.console.CardFor(call).Expect(t, "steps.0.state", "expired")

	h.OK("POST", "/v1/plugins/p/oauth/account/default", M{"accountId": graceID})
	call.Wait().Expect(t, "result.body", `{"email":"`+grace+`"}`)
	h.Call("p", "fetch", M{"url": getAPI["url"], "authAccount": adaID}).Says(t, "result.message", ada, "expired")
	h.OK("DELETE", "/v1/plugins/p/oauth/account/accounts/"+graceID, nil)
	h.Get("/v1/plugins/p/oauth").Expect(t, "oauth.0.accounts.#", "1", firstAccount+"id", adaID, firstAccount+"isDefault", "true")
	h.Get("/v1/plugins/p").Expect(t, firstItem, "expired")
}

func TestAProviderOutageDoesNotEndTheGrant(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	h.provider.Edit(runOutAtOnce)
	h.connect(ada)
	for status, reason := range map[int]string{503: "", 400: "", 403: "rate_limit_exceeded", 401: "invalid_client"} {
		h.Net.Handle(authHost, func(w http.ResponseWriter, _ *http.Request) { harness.WriteJSON(w, status, M{"error": reason}) })
		h.Call("p", "fetch", getAPI).Expect(t, "result.ok", "false").Says(t, "result.message", "could not be renewed", reason)
		h.Get("/v1/plugins/p/oauth").Expect(t, firstAccount+"status", "connected")
	}
	expectRequests(t, h.Host, apiHost, 0)
}

func TestOneResourceThatRefusesEveryTokenDoesNotEndTheGrant(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	h.connect(ada)
	h.Net.Handle(apiHost, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "401")
	expectRequests(t, h.Host, apiHost, 2)
	h.Net.Handle(apiHost, h.provider.ServeAPI)
	h.expectUser(getAPI, ada)
}

func TestAScriptThatAsksForASignInGetsACard(t *testing.T) {
	h := start(t)
	h.Install(probe("p", signIn("account", nil)).Requiring())
	provider, console := h.NewProvider(authHost), h.Watch()
	connect := M{"method": "POST", "path": "/oauth/account/connect", "body": `{"scopes":["read"]}`}

	call := h.Begin("p", "origin", connect)
	h.Cancel(console.Next("interaction.request"))
	call.Wait().Expect(t, "result.status", "200").Says(t, "result.body", `"error":"CANCELLED"`)

	call = h.Begin("p", "origin", connect)
	openURL := h.Run(console.Next("interaction.request"), "oauth_connect").Text("openUrl")
	expectEqual(t, "the scope", harness.Query(t, openURL).Get("scope"), "read")
	provider.SignIn(openURL, ada)
	harness.Parse(call.Wait().Text("result.body")).Expect(t, "ok", "true", "account.label", ada, "account.scopeStale", "true")
}

func TestAnOwnClientReplacesTheBuiltInOne(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	h.connect(ada)
	h.OK("PUT", "/v1/plugins/p/oauth/account/client", M{"clientId": " mine\n", "clientSecret": secret})
	h.Get("/v1/plugins/p/oauth").Expect(t, "oauth.0.clientCustom", "true", firstAccount+"status", "expired")
	expectEqual(t, "the client", harness.Query(t, h.startSignIn()).Get("client_id"), "mine")
	h.connect(ada)
	h.expectUser(getAPI, ada)
	h.AssertNoLeak(secret)
}

func TestF01TenCallsShareOneRefreshThatSurvivesACrash(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	h.provider.Edit(runOutAtOnce)
	h.connect(ada)
	callTogether := func() {
		t.Helper()
		var calls []*harness.Pending
		for range 10 {
			calls = append(calls, h.BeginCall(M{"ghost_id": "p", "tool": "fetch", "args": getAPI}))
		}
		for _, call := range calls {
			call.Wait().Expect(t, "result.status", "200")
		}
	}
	callTogether()
	h.expectTokenRequests("refresh_token", 1)

	h.Kill()
	h.Serve()
	h.provider.ExpireAccess()
	callTogether()
	h.expectTokenRequests("refresh_token", 2)
}

func TestF02TokenRepliesInAnyEncodingAndErrorsAtAnyStatus(t *testing.T) {
	asForm := func(reply M) string {
		form := url.Values{}
		for name, value := range reply {
			form.Set(name, fmt.Sprint(value))
		}
		return form.Encode()
	}
	asJSON := func(reply M) string {
		text, _ := json.Marshal(reply)
		return string(text)
	}
	h := startWithOAuthPlugin(t, nil)
	for _, style := range []struct {
		label  string
		encode func(M) string
	}{{"application/json", asJSON}, {"text/plain", asJSON}, {"application/x-www-form-urlencoded", asForm}, {"text/html", asForm}} {
		answerWith := func(replace M) {
			h.provider.Answer(func(w http.ResponseWriter, _ string, reply M) {
				if replace != nil {
					reply = replace
				}
				w.Header().Set("Content-Type", style.label)
				fmt.Fprintln(w, style.encode(reply))
			})
		}
		call := h.Begin("p", "fetch", getAPI)
		card := h.console.CardFor(call)

		answerWith(M{"error": "bad_verification_code", "error_description": "The code is incorrect.", "access_token": "not-to-be-stored"})
		h.provider.SignIn(h.Run(card, "oauth_connect").Text("openUrl"), ada)
		card = h.console.Updated(card, "steps.0.errorCode", "AUTH_FAILED").Says(t, "steps.0.errorMessage", "bad_verification_code: The code is incorrect.")
		h.Get("/v1/plugins/p/oauth").Expect(t, "oauth.0.accounts", "[]")

		answerWith(nil)
		h.provider.SignIn(h.Run(card, "oauth_connect").Text("openUrl"), ada)
		call.Wait().Expect(t, "result.status", "200")
		h.OK("DELETE", "/v1/plugins/p/oauth/account/accounts/"+h.Get("/v1/plugins/p/oauth").Text(firstAccount+"id"), nil)
	}
}

func TestF03ATokenWithNoExpiryIsUsedUntilItIsRefused(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	h.provider.Edit(func(_ string, reply M) { delete(reply, "expires_in") })
	h.connect(ada)
	h.expectUser(getAPI, ada)
	h.expectTokenRequests("refresh_token", 0)

	h.provider.ExpireAccess()
	h.expectUser(getAPI, ada)
	h.expectTokenRequests("refresh_token", 1)
	expectRequests(t, h.Host, apiHost, 3)

	h.provider.Edit(func(_ string, reply M) {
		delete(reply, "expires_in")
		delete(reply, "refresh_token")
	})
	h.OK("DELETE", "/v1/plugins/p/oauth/account/accounts/"+h.Get("/v1/plugins/p/oauth").Text(firstAccount+"id"), nil)
	h.connect(ada)
	h.expectUser(getAPI, ada)
	h.provider.ExpireAccess()
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "401")
	h.console.CardFor(h.Begin("p", "fetch", getAPI)).Expect(t, "steps.0.state", "expired")
}

func TestF04ScopesInEitherSeparator(t *testing.T) {
	h := startWithOAuthPlugin(t, M{"scopeDelimiter": ","})
	expectEqual(t, "the scope", harness.Query(t, h.startSignIn()).Get("scope"), "read,write")
	for granted, stale := range map[string]string{"write,read": "false", "read write": "false", "read, write": "false", "": "false", "read": "true"} {
		h.provider.Edit(func(_ string, reply M) { reply["scope"] = granted })
		h.connect(ada)
		h.Get("/v1/plugins/p/oauth").Expect(t, firstAccount+"scopeStale", stale)
	}
}

func TestF05ExtraParametersAndATokenThatCannotBeRenewed(t *testing.T) {
	h := startWithOAuthPlugin(t, M{"extraAuthorizeParams": M{"access_type": "offline", "prompt": "consent"}})
	query := harness.Query(t, h.startSignIn())
	expectEqual(t, "the parameters", query.Get("access_type")+" "+query.Get("prompt"), "offline consent")

	h.provider.Edit(func(_ string, reply M) {
		reply["expires_in"] = -1
		delete(reply, "refresh_token")
	})
	h.connect(ada)
	h.Get("/v1/plugins/p/oauth").Expect(t, firstAccount+"status", "expired")
	h.Get("/v1/plugins/p").Expect(t, firstItem, "expired", "needsSetup", "true")
}

func TestF06TheRedirectIsExactlyWhatTheProviderRegistered(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	port := harness.FreePort(t)
	h := startWithOAuthPlugin(t, M{"redirectPort": port})
	expectRedirect := func(uri string) {
		t.Helper()
		h.Get("/v1/plugins/p/oauth").Expect(t, "oauth.0.redirectUri", uri)
		expectEqual(t, "redirect_uri", harness.Query(t, h.startSignIn()).Get("redirect_uri"), uri)
		h.connect(ada)
	}

	squatter, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	harness.Must(t, err)
	h.Do("POST", "/v1/plugins/p/oauth/account/connect", nil).Fails(t, 409, "CONFLICT").Says(t, "message", fmt.Sprint("port ", port))
	harness.Must(t, squatter.Close())
	declared := fmt.Sprintf("http://127.0.0.1:%d/callback", port)
	expectRedirect(declared)
	if harness.Browse(declared).Err == nil {
		t.Fatal("the port stayed open after the sign-in")
	}

	for _, uri := range []string{
		fmt.Sprintf("http://localhost:%d/auth/done", harness.FreePort(t)),
		strings.Replace(h.URL, "127.0.0.1", "localhost", 1) + "/oauth/cb",
	} {
		h.OK("PUT", "/v1/plugins/p/oauth/account/redirect", M{"redirectUri": uri})
		h.Restart()
		expectRedirect(uri)
	}
	h.Do("PUT", "/v1/plugins/p/oauth/account/redirect", M{"redirectUri": "http://" + otherHost + ":80/x"}).Fails(t, 400, "INVALID_REQUEST")
	h.OK("DELETE", "/v1/plugins/p/oauth/account/redirect", nil)
	expectRedirect(declared)
}

func TestF08ACodeIsSentOnceAndTheFirstErrorIsReported(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	h.Net.Handle(authHost, func(w http.ResponseWriter, r *http.Request) {
		harness.WriteJSON(w, 401, M{"error": "invalid_client", "error_description": "rejected " + r.PostFormValue("code")})
	})
	harness.Contains(t, h.provider.SignIn(h.startSignIn(), ada).Body, "invalid_client: rejected [redacted]")
	request := expectRequests(t, h.Host, authHost, 1)[0]
	expectEqual(t, "Authorization", request.Header.Get("Authorization"), "")
	harness.Contains(t, request.Body, "client_id=built-in", "code_verifier=")
}
