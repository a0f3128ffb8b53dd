package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

func TestFetchRefusesWhatTheManifestDoesNotAllow(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	h.Install(probe("offline").With(M{"network": nil}))
	for says, request := range map[string]M{
		"not among the hosts":    {"url": "https://undeclared.example.com/"},
		`"x.api.example.com"`:    {"url": "https://x." + apiHost + "/"},
		"must be https":          {"url": "http://" + apiHost + "/"},
		"on port 443":            {"url": "https://" + apiHost + ":8443/"},
		"no user name":           {"url": "https://me@" + apiHost + "/"},
		"not an absolute URL":    {"url": "/things"},
		"method must be":         {"url": getAPI["url"], "method": "TRACE"},
		"cannot have a body":     {"url": getAPI["url"], "body": "x"},
		"must be one line":       {"url": getAPI["url"], "headers": M{"X-A": "a\r\nX-B: b"}},
		"letters, digits":        {"url": getAPI["url"], "headers": M{"X A": "a"}},
		"wrong type":             {"url": getAPI["url"], "headers": M{"X-A": 1}},
		"larger than 256 KiB":    {"url": getAPI["url"], "method": "POST", "body": strings.Repeat("x", 256<<10+1)},
		"longer than 2048 chara": {"url": "https://" + apiHost + "/" + strings.Repeat("x", 2048)},
	} {
		h.Call("p", "fetch", request).Expect(t, "result.ok", "false").Says(t, "result.message", says)
	}
	h.Call("offline", "fetch", getAPI).Expect(t, "result.errorCode", "PERMISSION_DENIED")
	expectRequests(t, h, apiHost, 0)
	expectRequests(t, h, "undeclared.example.com", 0)
}

func TestFetchPassesRequestAndReplyButNoAuthorityOfItsOwn(t *testing.T) {
	h, _ := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	h.Net.Handle(apiHost, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Link", `<https://api.example.com/things?page=2>; rel="next"`)
		w.Header().Set("X-RateLimit-Remaining", "9")
		w.Header().Set("Set-Cookie", "session=1")
		harness.WriteJSON(w, 404, `{"名前":"é"}`)
	})
	h.Call("p", "fetch", M{
		"url": "https://API.example.com/a b?q=你 好&x=%2F", "method": "PATCH", "body": "données",
		"headers": M{"Authorization": "mine", "Cookie": "a=b", "X-Mine": "kept"},
	}).Expect(t, "result.ok", "true", "result.status", "404", "result.body", `{"名前":"é"}`,
		"result.headers.x-ratelimit-remaining", "9", "result.headers.set-cookie", "").Says(t, "result.headers.link", "page=2")

	seen := expectRequests(t, h, apiHost, 1)[0]
	expectEqual(t, "the request", fmt.Sprint(seen.Method, " ", seen.URL, " ", seen.Body, " ", seen.Header["Authorization"], seen.Header["Cookie"], seen.Header["X-Mine"]),
		"PATCH /a%20b?q=%E4%BD%A0%20%E5%A5%BD&x=%2F données [Bearer "+secret+"] [] [kept]")
}

func TestEachRedirectIsCheckedAndGetsItsOwnCredentials(t *testing.T) {
	h, _ := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	h.Net.Handle(apiHost, func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Query().Get("status"))
		http.Redirect(w, r, r.URL.Query().Get("to")+"?"+r.URL.RawQuery, status)
	})
	post := func(status int, to string) harness.Reply {
		return h.Call("p", "fetch", M{"method": "POST", "body": "payload", "url": fmt.Sprintf("https://%s/?status=%d&to=%s", apiHost, status, to)})
	}
	post(302, "https://"+otherHost+"/").Expect(t, "result.status", "200")
	post(307, "https://"+otherHost+"/").Expect(t, "result.status", "200")
	hops := expectRequests(t, h, otherHost, 2)
	expectEqual(t, "the hops", fmt.Sprint(hops[0].Method, hops[0].Body, hops[0].Header["Authorization"], hops[1].Method, hops[1].Body, hops[1].Header["Authorization"]),
		"GET[]POSTpayload[]")

	post(302, "https://undeclared.example.com/").Says(t, "result.message", "redirect was not followed")
	expectRequests(t, h, "undeclared.example.com", 0)
	post(302, "/again").Says(t, "result.message", "more than 3 times")
}

func TestFetchesPastTheLimitQueue(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	h.Call("p", "run", M{"code": `
		const replies = await Promise.all(Array.from({ length: 40 }, () => cindy.fetch({ url: "https://api.example.com/" })));
		return replies.filter((reply) => reply.status === 200).length;`}).Expect(t, "result", "40")
}

func TestFetchFailsClearlyOnASilentOrBinaryReply(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	h.Net.Handle(apiHost, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	h.Net.Handle(otherHost, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "image/png") })
	h.Call("p", "fetch", M{"url": getAPI["url"], "timeoutMs": 1}).Expect(t, "result.errorCode", "TIMEOUT").Says(t, "result.message", "within 1s")
	h.Call("p", "fetch", M{"url": "https://" + otherHost}).Says(t, "result.message", "image/png, not text")
}

func TestSameOriginEndpoints(t *testing.T) {
	h := start(t)
	h.Install(probe("p", key("token")).Requiring().WithFile("data/notes.txt", "notes"))
	h.Install(probe("neighbour"))
	for _, step := range []struct{ method, path, body, status, reply string }{
		{"GET", "/kv", "", "200", "{}"},
		{"PUT", "/kv", `{ "id": 9007199254740993 }`, "204", ""},
		{"PUT", "/kv", `[1]`, "400", "*"},
		{"PUT", "/kv", `{"a":"` + strings.Repeat("x", 64<<10) + `"}`, "413", "*"},
		{"DELETE", "/kv", "", "405", ""},
		{"GET", "/kv", "", "200", `{"id":9007199254740993}`},
		{"PUT", "/secrets/token", `{"value":" "}`, "400", "*"},
		{"PUT", "/secrets/undeclared", `{"value":"x"}`, "404", "*"},
		{"POST", "/secrets/token", `{"value":"0123456789abcdef"}`, "204", ""},
		{"GET", "/secrets", "", "200", `[{"key":"token","label":"Label of token","saved":true,"tail":"cdef"}]`},
		{"GET", "/secrets/token", "", "405", ""},
		{"DELETE", "/secrets/token", "", "204", ""},
		{"GET", "/secrets", "", "200", `[{"key":"token","label":"Label of token","saved":false}]`},
		{"GET", "/oauth", "", "200", "[]"},
		{"GET", "/data/notes.txt", "", "200", "notes"},
		{"GET", "/data", "", "404", ""},
		{"GET", "/..%2f..%2fvault.key", "", "403", ""},
		{"GET", "/v1/plugins", "", "404", ""},
	} {
		args := M{"method": step.method, "path": step.path}
		if step.body != "" {
			args["body"] = step.body
		}
		t.Log(step.method, step.path)
		if reply := h.Call("p", "origin", args).Expect(t, "result.status", step.status); step.reply != "*" {
			reply.Expect(t, "result.body", step.reply)
		}
	}
	h.Call("neighbour", "origin", M{"path": "/kv"}).Expect(t, "result.body", "{}")
}

func TestLargeRepliesAllArriveThoughOneAtATime(t *testing.T) {
	h := start(t)
	large := strings.Repeat("x", 1<<20+1)
	h.Install(probe("p").WithFile("large.txt", large))
	h.Net.Handle(apiHost, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, large) })
	h.Call("p", "run", M{"code": `
		const outside = async () => (await cindy.fetch({ url: "https://api.example.com/" })).body.length;
		const own = async () => (await (await fetch("/large.txt")).text()).length;
		return Promise.all([outside(), own(), outside(), own()]);`}).Expect(t, "result", "[1048577,1048577,1048577,1048577]")
}
