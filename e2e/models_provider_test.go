package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

const providerState = `ghost.setup.groups.#(id=="host:client_config:model-provider").items.0.state`

func TestSavingAProviderResumesEveryCallThatWaitsForItsKind(t *testing.T) {
	h := start(t)
	h.Install(modelGhost("p", M{"image": []string{"generate"}, "text": []string{"oneshot"}}))
	h.Install(modelGhost("writer", M{"text": []string{"oneshot"}}))
	events := h.Watch()
	both, text := h.Begin("p", "echo", M{"mark": "x"}), h.Begin("writer", "echo", nil)
	events.CardFor(both).Expect(t, "steps.0.action.kind", "open_client_settings")
	events.CardFor(text)

	putModels(h, "words", M{"text": "writer"})
	events.Next("providers.changed")
	text.Wait().Expect(t, "ok", "true")
	h.Get("/v1/agent/plugins/p").Expect(t, providerState, "missing")
	h.Get("/v1/plugins/p").Expect(t, "state", "off")

	putModels(h, "pictures", M{"image": "painter"})
	both.Wait().Expect(t, "result.mark", "x")
	expectRan(t, h, `["x"]`)
	h.AssertNoLeak(secret)
}

func TestEachProviderWriteIsAuditedAndRaisesTheRevision(t *testing.T) {
	h := start(t)
	h.Net.Handle(modelsHost, serveModels)
	h.Install(modelGhost("p", M{"image": []string{"generate"}}))
	var last int64
	expect := func(state string, rose bool) {
		t.Helper()
		revision := h.Get("/v1/agent/plugins/p").Expect(t, providerState, state).Get("ghost.setup.revision").Int()
		if revision < last || (revision > last) != rose {
			t.Fatalf("the revision went from %d to %d", last, revision)
		}
		last = revision
	}
	expect("missing", true)
	putModels(h, "z", M{"image": "first"})
	putModels(h, "a", M{"image": "second"})
	putModels(h, "z", M{"image": "changed"})
	expect("satisfied", true)

	h.Restart()
	expect("satisfied", false)
	h.Get("/v1/providers").Expect(t, "providers.#.id", `["z","a"]`)
	generateImage(t, h.Client).Expect(t, "status", "complete", "model_id", "changed")
	h.Restart()

	h.OK("DELETE", "/v1/providers/z", nil)
	h.OK("DELETE", "/v1/providers/a", nil)
	h.Do("DELETE", "/v1/providers/a", nil).Fails(t, 404, "NOT_FOUND")
	expect("missing", true)
	h.Call("p", "echo", nil).Fails(t, 409, "SETUP_REQUIRED")
	h.Restart()
	expect("missing", false)

	h.Stop()
	db := h.OpenDatabase()
	defer db.Close()
	var audited []string
	harness.Must(t, db.Select(&audited, `SELECT action || ' ' || target FROM audit WHERE action LIKE 'provider.%' OR action = 'media' ORDER BY id`))
	expectEqual(t, "the audit log", strings.Join(audited, "; "),
		"provider.save z; provider.save a; provider.save z; media z/changed; provider.delete z; provider.delete a")
}

func TestAProviderKeyStaysWithItsBaseURL(t *testing.T) {
	h := start(t)
	h.Net.Handle(modelsHost, serveModels)
	h.Net.Handle(otherHost, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, modelsURL+"/images/generations", http.StatusTemporaryRedirect)
	})
	save := func(request M) harness.Reply {
		request["models"] = allModels
		return h.OK("PUT", "/v1/providers/main", request)
	}
	save(M{"baseUrl": modelsURL + "/", "apiKey": "\u200b " + secret + "\n"}).Expect(t, "baseUrl", modelsURL, "keySaved", "true")
	save(M{"baseUrl": modelsURL}).Expect(t, "keySaved", "true")
	generateImage(t, h.Client).Expect(t, "status", "complete")

	save(M{"baseUrl": "https://" + otherHost + "/v1"}).Expect(t, "keySaved", "false")
	generateImage(t, h.Client).Fails(t, 502, "NETWORK").Says(t, "message", "redirect")
	expectEqual(t, "the other host's Authorization", expectRequests(t, h, otherHost, 1)[0].Header.Get("Authorization"), "")
	expectRequests(t, h, modelsHost, 1)

	save(M{"baseUrl": modelsURL, "apiKey": secret})
	save(M{"baseUrl": modelsURL, "apiKey": ""}).Expect(t, "keySaved", "false")
	h.AssertNoLeak(secret)
}

func TestARefusedProviderKeyExpiresTheRequirement(t *testing.T) {
	const revoked = "key-that-was-revoked"
	h := start(t)
	h.Net.Handle(modelsHost, serveModels)
	h.Install(modelGhost("p", M{"text": []string{"oneshot"}}))
	h.OK("PUT", "/v1/providers/main", M{"baseUrl": modelsURL, "apiKey": revoked, "models": allModels})
	putModels(h, "spare", allModels)
	modelRequest(h, "p", M{"kind": "oneshot_text", "prompt": "hi"}).Expect(t, "errorCode", "NO_CANDIDATE").Says(t, "message", "refused its key")
	expectRequests(t, h, modelsHost, 1)

	h.Restart()
	h.Get("/v1/providers").Expect(t, "providers.0.expired", "true", "providers.1.expired", "")
	h.Call("p", "echo", nil).Fails(t, 409, "SETUP_REQUIRED").Expect(t, firstItem, "expired")
	events, call := h.Watch(), h.Begin("p", "send", M{"type": "cindy-request", "kind": "oneshot_text", "prompt": "hi"})
	events.CardFor(call)
	putModels(h, "main", allModels)
	call.Wait().Expect(t, "result.text", "hi")

	h.Net.Handle(modelsHost, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	generateImage(t, h.Client).Fails(t, 503, "NOT_AVAILABLE")
	h.Get("/v1/agent/plugins/p").Expect(t, providerState, "expired")
	h.Net.Handle(modelsHost, serveModels)
	generateImage(t, h.Client).Expect(t, "status", "complete")
	h.Get("/v1/agent/plugins/p").Expect(t, providerState, "satisfied")
	h.AssertNoLeak(secret, revoked)
}

func TestABadProviderIsRefusedWithItsCause(t *testing.T) {
	h := start(t)
	for cause, request := range map[string]M{
		"must be an https URL": {"baseUrl": modelsHost, "models": allModels},
		"must use https":       {"baseUrl": "http://" + modelsHost, "models": allModels},
		"user name":            {"baseUrl": "https://me:password@" + modelsHost, "models": allModels},
		"query":                {"baseUrl": modelsURL + "?key=" + secret, "models": allModels},
		"at least one":         {"baseUrl": modelsURL, "models": M{"text": " "}},
		"line break":           {"baseUrl": modelsURL, "apiKey": secret + "\nmore", "models": allModels},
	} {
		h.Do("PUT", "/v1/providers/main", request).Fails(t, 400, "INVALID_REQUEST").Says(t, "message", cause)
	}
	good := M{"baseUrl": modelsURL, "models": allModels}
	h.Do("PUT", "/v1/providers/a%20b", good).Fails(t, 400, "INVALID_REQUEST")
	h.Get("/v1/providers").Expect(t, "providers", "[]")
	for i := range 32 {
		h.OK("PUT", fmt.Sprint("/v1/providers/p", i), good)
	}
	h.Do("PUT", "/v1/providers/extra", good).Fails(t, 409, "CONFLICT")
	putModels(h, "p0", allModels)
	h.AssertNoLeak(secret)
}

func TestAProviderMayGiveAnImageByURL(t *testing.T) {
	h := start(t)
	servePNG := func(width int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(paintedPNG(width)) }
	}
	h.Net.Handle(otherHost, servePNG(7))
	neighbour := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a private address was reached") }))
	defer neighbour.Close()
	links, routes := make(chan string, 1), http.NewServeMux()
	routes.Handle("GET /made.png", servePNG(8))
	routes.HandleFunc("POST /images/generations", func(w http.ResponseWriter, _ *http.Request) {
		harness.WriteJSON(w, 200, M{"data": []M{{"url": <-links}}})
	})
	local := httptest.NewServer(routes)
	defer local.Close()
	h.OK("PUT", "/v1/providers/local", M{"baseUrl": local.URL, "apiKey": secret, "models": allModels})
	generateAt := func(link string) harness.Reply {
		links <- link
		return generateImage(t, h.Client)
	}
	generateAt("https://"+otherHost+"/made.png").Says(t, "xdt_image_urls.0", paintedName(7))
	expectEqual(t, "the download's Authorization", expectRequests(t, h, otherHost, 1)[0].Header.Get("Authorization"), "")
	generateAt(local.URL+"/made.png").Says(t, "xdt_image_urls.0", paintedName(8))
	generateAt(neighbour.URL+"/made.png").Fails(t, 502, "NETWORK").Says(t, "message", "private")
	generateAt("https://"+apiHost+"/made.png").Fails(t, 502, "NETWORK").Says(t, "message", "no PNG")
}
