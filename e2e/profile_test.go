package e2e

import (
	"io"
	"net/http"
	"testing"

	"plughost/e2e/harness"
)

func TestOnlyTheOwnerGetsProfiles(t *testing.T) {
	t.Parallel()
	h := harness.Start(t)
	get := func(client *harness.Client, name string) (int, string) {
		response, err := client.Send(t.Context(), "GET", "/debug/pprof/"+name, nil)
		harness.Must(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		harness.Must(t, err)
		return response.StatusCode, string(body)
	}
	_, goroutines := get(h.Client, "goroutine?debug=1")
	harness.Contains(t, goroutines, "goroutine profile: total")
	agent := h.NewAgent(nil)
	for _, name := range []string{"heap", "goroutine", "profile", "trace"} {
		if status, _ := get(agent, name); status != http.StatusForbidden {
			t.Errorf("an agent got %d for %s", status, name)
		}
	}
	if status, body := get(h.Client, "cmdline"); status != http.StatusNotFound {
		t.Errorf("the command line is served: %d %s", status, body)
	}
}
