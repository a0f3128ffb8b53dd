package e2e

import (
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"plughost/e2e/harness"
)

// awaitHostLog returns the first line of the host's log that has every phrase.
func awaitHostLog(t *testing.T, h *harness.Host, phrases ...string) string {
	t.Helper()
	for deadline := time.Now().Add(harness.Patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		for line := range strings.Lines(h.Log()) {
			if !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(line, phrase) }) {
				return line
			}
		}
	}
	t.Fatalf("the host's log never said %q", phrases)
	return ""
}

func TestAnInternalErrorLeadsToItsLogLine(t *testing.T) {
	h, _ := startWithKeyPlugin(t, "--log-format", "json")
	refuseWrites(t, h)
	failed := h.Do("PUT", "/v1/plugins/p/secrets/token", M{"value": secret}).Fails(t, 500, "INTERNAL")
	id := failed.Header.Get("X-Request-Id")
	expectEqual(t, "the length of the id", len(id), 16)
	failed.Says(t, "message", id)
	harness.Parse(awaitHostLog(t, h, id)).Expect(t, "level", "ERROR", "request_id", id).Says(t, "error", "disk full")

	for offered, taken := range map[string]bool{"lb-7f.A_1": true, "two words": false, `a"b`: false, "é": false, "": false, strings.Repeat("a", 129): false} {
		caller := h.As(h.Token)
		caller.Header.Set("X-Request-Id", offered)
		got := caller.Get("/v1/host").Header.Get("X-Request-Id")
		expectEqual(t, "whether the id "+got+" is the caller's", got == offered, taken)
		expectEqual(t, "whether the id is a new one", got != id && got != "", true)
	}
	h.Stop()
	for line := range strings.Lines(h.Log()) {
		expectEqual(t, "whether this is JSON, and no access line: "+line, gjson.Valid(line) && !strings.Contains(line, `"route"`), true)
	}
}

func TestTheAccessLogNamesRoutesAndNothingOfTheURL(t *testing.T) {
	h, console := startWithKeyPlugin(t, "--log-level", "debug", "--log-format", "json")
	lineOf := func(reply harness.Reply) harness.JSON {
		return harness.Parse(awaitHostLog(t, h, reply.Header.Get("X-Request-Id"), `"route"`))
	}
	lineOf(h.OK("PUT", "/v1/plugins/p/secrets/token?q="+secret, M{"value": secret})).
		Expect(t, "level", "DEBUG", "method", "PUT", "route", "/v1/plugins/{id}/secrets/{key}", "status", "200", "remote", "127.0.0.1")
	lineOf(h.Do("GET", "/v1/"+secret+"/x", nil)).Expect(t, "status", "404")
	lineOf(h.Do("GET", "/callback?state=s&code="+secret, nil)).Expect(t, "route", "/callback")
	page := openFramed(t, h, h.Client, "p")
	lineOf(page.load()).Expect(t, "route", "other", "status", "200")
	lineOf(page.do("GET", "/kv", nil)).Expect(t, "route", "/kv", "status", "200")
	h.NewAgent(nil).ConnectMCP(oldRevision).Begin("p", "echo", M{"said": secret}).Wait().Expect(t, "ok", "true")
	console.Close()
	harness.Parse(awaitHostLog(t, h, "/v1/events")).Expect(t, "status", "101")
	h.Stop()
	_, capability, _ := strings.Cut(page.url.RawQuery, "=")
	for _, hidden := range []string{secret, h.Token, capability, page.url.Hostname()} {
		expectEqual(t, "whether the log has "+hidden, strings.Contains(h.Log(), hidden), false)
	}
}

func TestFailedAuthenticationIsLoggedSparingly(t *testing.T) {
	h := start(t)
	const tries = 200
	refused := h.As("").Do("POST", "/v1/sign-in", M{"code": secret}).Fails(t, 401, "UNAUTHORIZED")
	awaitHostLog(t, h, "authentication failed", "sign-in code", "remote=127.0.0.1", "request_id="+refused.Header.Get("X-Request-Id"))
	for range tries - 1 {
		h.As(secret).Do("GET", "/v1/host", nil).Fails(t, 401, "UNAUTHORIZED")
	}
	expectSamples(t, h, map[string]float64{"plughost_auth_failures_total": tries})
	h.Stop()
	if lines := strings.Count(h.Log(), "unknown token"); lines == 0 || lines > tries/2 || strings.Contains(h.Log(), secret) {
		t.Fatalf("%d lines tell of it", lines)
	}
}

func TestProbesNeedNoTokenAndTakeAnyHost(t *testing.T) {
	h := start(t, "--shutdown-delay", "1h")
	defer h.Kill()
	prober := h.As("")
	prober.Header = http.Header{"Host": {"pod-7.cluster.test:8080"}}
	prober.Get("/healthz")
	prober.Get("/readyz")
	prober.Do("GET", "/metrics", nil).Fails(t, 403, "PERMISSION_DENIED")
	expectOutput(t, h.CLI("health"), "ready")
	expectOutput(t, h.CLI("health", "--url", h.URL), "ready")
	expectFailure(t, h.CLI("health", "--data-dir", t.TempDir()), "no host is running")

	db := h.OpenDatabase()
	defer db.Close()
	db.MustExec(`ALTER TABLE host RENAME TO aside`)
	prober.Do("GET", "/readyz", nil).Fails(t, 503, "NOT_AVAILABLE")
	expectFailure(t, h.CLI("health"), "database")
	prober.Get("/healthz")
	db.MustExec(`ALTER TABLE aside RENAME TO host`)
	prober.Get("/readyz")

	h.Install(probe("p"))
	harness.Must(t, syscall.Kill(h.PID(), syscall.SIGTERM))
	awaitHostLog(t, h, "stopping")
	prober.Do("GET", "/readyz", nil).Fails(t, 503, "NOT_AVAILABLE").Says(t, "message", "stopping")
	prober.Get("/healthz")
	h.Call("p", "echo", nil).Expect(t, "ok", "true")
}
