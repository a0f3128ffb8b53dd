// Package e2e tests the built binary through its real router, database and child processes.
package e2e

import (
	"os"
	"testing"

	"plughost/e2e/harness"
)

type M = harness.M

const (
	secret       = "key-5f1c9e7a/Zq+83b2d4"
	notExecuted  = "was not executed"
	oldRevision  = "2025-11-25"
	newRevision  = "2026-07-28"
	apiHost      = harness.APIHost
	authHost     = harness.AuthHost
	otherHost    = harness.OtherHost
	firstItem    = "setup.groups.0.items.0.state"
	firstAccount = "oauth.0.accounts.0."
)

var (
	probe  = harness.Probe
	key    = harness.Key
	signIn = harness.SignIn
	getAPI = M{"url": "https://" + apiHost + "/things"}
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func start(t *testing.T, flags ...string) *harness.Host {
	t.Helper()
	t.Parallel()
	return harness.Start(t, flags...)
}

// startWithKeyPlugin gives a host whose plugin "p" needs the secret "token", and a connected console.
func startWithKeyPlugin(t *testing.T, flags ...string) (*harness.Host, *harness.Events) {
	t.Helper()
	h := start(t, flags...)
	h.Install(probe("p", key("token")))
	return h, h.Watch()
}

func expectRequests(t *testing.T, h *harness.Host, host string, want int) []harness.Seen {
	t.Helper()
	requests := h.Net.Requests(host)
	if len(requests) != want {
		t.Fatalf("%s saw %d requests, want %d: %v", host, len(requests), want, requests)
	}
	return requests
}

func expectEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

// expectRan checks the marks of the calls that reached the running process of plugin "p".
func expectRan(t *testing.T, h *harness.Host, marks string) {
	t.Helper()
	h.Call("p", "ran", nil).Expect(t, "result", marks)
}

func expectNoCards(t *testing.T, h *harness.Host) {
	t.Helper()
	h.Get("/v1/interactions").Expect(t, "interactions", "[]")
}
