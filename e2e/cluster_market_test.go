package e2e

import (
	"strings"
	"testing"
	"time"

	"plughost/e2e/harness"
)

func TestAdministratorsShareOneMarketOnEveryNode(t *testing.T) {
	t.Parallel()
	people := harness.NewPeople(t)
	c := harness.StartCluster(t, 2, append(people.Flags, "--update-interval", "100ms")...)
	a, b := c.Nodes[0], c.Nodes[1]
	ada, eve, bob := people.Admin(a, "ada@example.com"), people.Admin(b, "eve@example.com"), people.SignIn(b, "bob@example.com")
	admin, member := eve.Watch(), bob.Watch()

	a.RemovePreconfigured()
	own := shop{harness.ServeCatalog(t), t}
	keyed := probe("p", keyFor("token", apiHost, otherHost))
	own.publish(keyed, "1.0.0")
	ada.OK("POST", "/v1/market/providers", M{"name": "own", "url": own.URL})
	eve.Get("/v1/market/providers").Expect(t, "providers.#.name", `["Examples","own"]`)
	eve.Do("POST", "/v1/market/providers", M{"name": "again", "url": own.URL}).Fails(t, 409, "CONFLICT")

	install := M{"id": "p", "provider": "own", "autoUpdate": true}
	install["digest"] = ada.Do("POST", "/v1/market/install", install).Fails(t, 409, "REVIEW_REQUIRED").Text("review.digest")
	eve.OK("POST", "/v1/market/install", install).Expect(t, "version", "1.0.0")

	// While one node's download hangs, the other's timer comes and goes.
	arrived, release := own.hold("/packages/p-1.1.0.zip")
	own.publish(keyed, "1.1.0")
	harness.Await(t, arrived)
	admin.Next("market.updateAvailable", "pluginId", "p", "version", "1.1.0")
	for _, node := range c.Nodes {
		harness.Poll(t, "each node to know of the update", func() bool { return node.Get("/v1/plugins/p").Text("updateVersion") == "1.1.0" })
	}
	bob.OK("PUT", "/v1/plugins/p/secrets/token", M{"value": secret})
	time.Sleep(400 * time.Millisecond)
	release()
	harness.Poll(t, "the automatic update", func() bool { return a.Get("/v1/plugins/p").Text("version") == "1.1.0" })
	own.expectDownloads("p", "1.1.0", 1)

	// This version asks for less, but would cost a member the key that no administrator has.
	own.publish(probe("p", keyFor("token", apiHost)), "1.2.0")
	ada.OK("POST", applyUpdatesPath, nil).Expect(t, "outcomes.0.status", "needs_consent", "outcomes.0.review.unbinds.#", "1")

	eve.OK("DELETE", "/v1/market/providers/own", nil)
	ada.Get("/v1/market/providers").Expect(t, "providers.#.name", `["Examples"]`)
	a.OK("POST", "/v1/plugins/p/disable", nil)
	member.Next("plugin.changed", "reason", "disable")
	for _, heard := range member.All() {
		if strings.HasPrefix(heard.Text("type"), "market.") {
			t.Errorf("a member heard %s", heard.Raw)
		}
	}
}
