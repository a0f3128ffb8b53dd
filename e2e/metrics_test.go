package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"plughost/e2e/harness"
)

// expectSamples scrapes until each series has its value, since calls are counted in batches. It returns that scrape.
func expectSamples(t *testing.T, h *harness.Host, want map[string]float64) string {
	t.Helper()
	for deadline := time.Now().Add(harness.Patience); ; time.Sleep(50 * time.Millisecond) {
		scraped, missing := h.Get("/metrics").Body, ""
		for series, value := range want {
			if line := "\n" + series + " " + strconv.FormatFloat(value, 'g', -1, 64) + "\n"; !strings.Contains(scraped, line) {
				missing += line
			}
		}
		if missing == "" {
			return scraped
		}
		if time.Now().After(deadline) {
			t.Fatalf("these are missing:%s\nfrom:\n%s", missing, scraped)
		}
	}
}

func TestMetricsFollowACallThroughSignInAndRefresh(t *testing.T) {
	h := startWithOAuthPlugin(t, nil)
	h.As("").Do("GET", "/metrics", nil).Fails(t, 401, "UNAUTHORIZED")
	h.NewAgent(nil).Do("GET", "/metrics", nil).Fails(t, 403, "PERMISSION_DENIED")
	harness.Contains(t, h.NewViewer().Get("/metrics").Body, "plughost_build_info{", "go_goroutines", "process_open_fds")

	h.provider.Edit(runOutAtOnce)
	call := h.Begin("p", "fetch", getAPI)
	card := h.console.CardFor(call)
	expectSamples(t, h.Host, map[string]float64{
		"plughost_calls_waiting": 1, "plughost_cards_open": 1, "plughost_plugin_instances": 0, "plughost_websocket_clients": 1,
	})
	h.provider.SignIn(h.Run(card, "oauth_connect").Text("openUrl"), ada)
	call.Wait().Expect(t, "result.status", "200")
	h.Call("p", "echo", nil).Expect(t, "ok", "true")
	h.console.Close()
	scraped := expectSamples(t, h.Host, map[string]float64{
		"plughost_calls_waiting": 0, "plughost_cards_open": 0, "plughost_plugin_instances": 1, "plughost_websocket_clients": 0,
		`plughost_calls_total{outcome="ok",plugin="p"}`:    2,
		`plughost_call_duration_seconds_count{plugin="p"}`: 2,
		`plughost_call_wait_seconds_count{plugin="p"}`:     1,
		`plughost_oauth_refreshes_total{outcome="ok"}`:     1,
		`plughost_egress_requests_total{outcome="2xx"}`:    float64(len(h.Net.Requests(authHost)) + len(h.Net.Requests(apiHost)) - browserVisits(h.Host)),
		"plughost_audit_backlog_entries":                   0,
	})

	problems, err := promlint.New(strings.NewReader(scraped)).Lint()
	harness.Must(t, err)
	for _, problem := range problems {
		t.Error(problem.Metric, problem.Text)
	}
	page, err := os.ReadFile("../docs/operations.md")
	harness.Must(t, err)
	for _, family := range regexp.MustCompile(`# TYPE (plughost_\w+)`).FindAllStringSubmatch(scraped, -1) {
		expectEqual(t, "whether docs/operations.md has "+family[1], strings.Contains(string(page), "`"+family[1]+"`"), true)
	}
}

// browserVisits counts the requests to the provider that the test made as the user.
func browserVisits(h *harness.Host) (count int) {
	for _, request := range h.Net.Requests(authHost) {
		if request.URL.Path == "/authorize" {
			count++
		}
	}
	return count
}

func TestMetricsHaveNoLabelThatACallerOrPluginMadeUp(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	for n := range 5 {
		madeUp := fmt.Sprint("MADE_UP_", n)
		h.Call(madeUp, madeUp, nil).Fails(t, 404, "GHOST_NOT_FOUND")
		h.Call("p", madeUp, nil).Fails(t, 404, "TOOL_NOT_FOUND")
		h.Call("p", "send", M{"type": "tool-result", "ok": false, "errorCode": madeUp, "message": "No."}).Fails(t, 422, madeUp)
	}
	h.Call("p", "run", M{"code": "const all = []; for (;;) all.push(new Uint8Array(1 << 24));"})
	scraped := expectSamples(t, h, map[string]float64{
		`plughost_calls_total{outcome="GHOST_NOT_FOUND",plugin="(unknown)"}`: 5,
		`plughost_calls_total{outcome="TOOL_NOT_FOUND",plugin="p"}`:          5,
		`plughost_calls_total{outcome="other",plugin="p"}`:                   5,
		`plughost_plugin_crashes_total{plugin="p"}`:                          1,
	})
	expectEqual(t, "whether a made-up name is a label", strings.Contains(scraped, "MADE_UP"), false)
	h.OK("DELETE", "/v1/plugins/p", nil)
	expectEqual(t, "whether the plugin's series outlast it", strings.Contains(h.Get("/metrics").Body, `plugin="p"`), false)
}
