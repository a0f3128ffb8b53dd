package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"plughost/e2e/harness"
	"plughost/e2e/harness/postgres"
)

func TestEveryNodeHasThePluginsAsAnyOfThemChangedThem(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, 2)
	a, b := c.Nodes[0], c.Nodes[1]
	console := b.Watch()
	heard := func(reason string) { console.Next("plugin.changed", "pluginId", "p", "reason", reason) }

	archive := harness.Zip(t, probe("p").AllFiles())
	digest := b.Do("POST", "/v1/packages", archive).Fails(t, 409, "REVIEW_REQUIRED").Text("review.digest")
	a.OK("POST", "/v1/packages?digest="+digest, archive)
	b.Call("p", "echo", M{"mark": "first"}).Expect(t, "ok", "true")
	heard("install")

	a.OK("POST", "/v1/plugins/p/reload", nil)
	b.Call("p", "ran", nil).Expect(t, "result", "[]")
	heard("reload")
	a.OK("POST", "/v1/plugins/p/disable", nil)
	b.Call("p", "echo", nil).Expect(t, "errorCode", "GHOST_ASLEEP")
	heard("disable")
	a.OK("POST", "/v1/plugins/p/enable", nil)
	heard("enable")
	second := a.Install(atVersion(probe("p"), "2.0.0")).Text("digest")
	b.Get("/v1/plugins/p").Expect(t, "version", "2.0.0", "previousVersion", "1.0.0")
	heard("update")
	a.OK("POST", "/v1/plugins/p/rollback", nil)
	heard("rollback")

	// Each of these reads the record, changes one thing and stores it whole.
	var edits sync.WaitGroup
	for i, tool := range []string{"events", "fetch", "send", "origin", "run", "ran"} {
		edits.Go(func() { c.Nodes[i%2].OK("PATCH", "/v1/plugins/p/policy", M{"tools": M{tool: false}}) })
	}
	edits.Wait()
	heard("policy")
	for _, node := range c.Nodes {
		node.Get("/v1/agent/plugins/p").Expect(t, "ghost.tools.#.name", `["echo"]`)
	}

	desk := a.Install(harness.PIProbe("desk", "clipboard.write")).Text("digest")
	copying := M{"code": `await pi.clipboard.writeText("x"); return "copied"`}
	b.Call("desk", "run", copying).Expect(t, "result", "copied")
	a.OK("POST", "/v1/plugins/desk/permissions/revoke", M{"permissions": []string{"clipboard.write"}})
	b.Call("desk", "run", copying).Expect(t, "result.code", "PERMISSION_DENIED")
	console.Next("plugin.changed", "pluginId", "desk", "reason", "permissions")
	a.OK("DELETE", "/v1/plugins/desk", nil)
	b.Call("desk", "echo", nil).Expect(t, "errorCode", "GHOST_NOT_FOUND")
	for _, node := range c.Nodes {
		cached := func(digest string) bool {
			_, err := os.Stat(filepath.Join(node.Dir, "package-cache", digest))
			return err == nil
		}
		harness.Poll(t, "each node to drop the package, and no other", func() bool { return !cached(desk) && cached(digest) && cached(second) })
	}

	expectFailure(t, b.CLI("install", "--dev", "--yes", probe("draft").Folder(t)), "cannot watch a source folder")

	// A new node has no package, and the database will not give it one for now.
	database := postgres.Connect(t, c.DatabaseURL)
	late := c.AddNode()
	run := func(statement string) {
		_, err := database.Exec(t.Context(), statement)
		harness.Must(t, err)
	}
	run(`ALTER TABLE package_parts RENAME TO away`)
	late.Get("/v1/plugins/p").Expect(t, "state", "load_error").Says(t, "@this", "could not be fetched")
	run(`ALTER TABLE away RENAME TO package_parts`)
	harness.Poll(t, "the package to be fetched after all", func() bool { return late.Call("p", "echo", nil).Text("ok") == "true" })
}

func TestATrialIsItsNodesUntilThatDies(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, 2)
	a, b := c.Nodes[0], c.Nodes[1]
	a.InstallServer("s", harness.Fixture(t))
	a.Call("s", "echo", M{"text": "old"}).Expect(t, firstText, "old")
	working := b.Get("/v1/plugins/s").Text("digest")

	console := b.Watch()
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	status := installInBackground(ctx, t, a, harness.ServerFolder(t, "s", harness.Fixture(t, "FIXTURE_DELAY", "1h")))
	console.Next("plugin.changed", "pluginId", "s", "reason", "update")
	late := c.AddNode()
	late.OK("PATCH", "/v1/plugins/s/policy", M{"tools": M{"big": false}})
	if late.Get("/v1/plugins/s").Text("digest") == working {
		t.Fatal("a node that started undid another's trial")
	}

	a.Kill()
	expectEqual(t, "the status of the update", harness.Await(t, status), 0)
	console.Next("plugin.changed", "pluginId", "s", "reason", "rollback")
	b.Get("/v1/plugins/s").Expect(t, "digest", working)
	b.Call("s", "echo", M{"text": "old"}).Expect(t, firstText, "old")
	b.Get("/v1/plugins/s").Expect(t, "toolsOff.#.name", `["big"]`)
}

func TestAClientThatHearsOfNewToolsFindsThemAtAnyNode(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, 2)
	c.Nodes[0].InstallServer("s", harness.Fixture(t))
	home, other := c.HomeOf(c.Nodes[0].Client, "s")
	listener := home.Wire("/mcp/tools", newRevision, M{}).Listen(M{"toolsListChanged": true})

	// A slow commit gives the news time to overtake the list.
	_, err := postgres.Connect(t, c.DatabaseURL).Exec(t.Context(), `
		CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.2); RETURN NEW; END';
		CREATE TRIGGER dawdle BEFORE INSERT ON server_listings FOR EACH ROW EXECUTE FUNCTION dawdle()`)
	harness.Must(t, err)
	home.Call("s", "add_tool", M{"name": "fresh"}).Expect(t, firstText, "added")
	listener.Next().Expect(t, "method", "notifications/tools/list_changed")
	harness.Contains(t, listDirectly(other.RawMCP(), M{}).Text(pluginToolNames), `"plugin_s_fresh"`)
}

func TestNodesAgreeOnToolsNamesCommandsAndModels(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, 2)
	a, b := c.Nodes[0], c.Nodes[1]

	request := M{"approval": "allow", "files": []M{{"text": fmt.Sprintf(`{"mcpServers": {"s": {"command": %q, "env": {"TOKEN": %q}}}}`, harness.FixtureCommand(t), secret)}}}
	request["digest"] = b.Do("POST", "/v1/imports", request).Fails(t, 409, "REVIEW_REQUIRED").Text("import.digest")
	a.OK("POST", "/v1/imports", request).Expect(t, "servers.0.status", "ready")

	// Both names come to plugin_s_x_y, and each node meets one of them first.
	names := func(node *harness.Host) string { return listDirectly(node.RawMCP(), M{}).Text(pluginToolNames) }
	expectEqual(t, "the other node's tools", names(b), names(a))
	listener := b.Wire("/mcp/tools", newRevision, M{}).Listen(M{"toolsListChanged": true})
	a.Call("s", "add_tool", M{"name": "x.y"}).Expect(t, firstText, "added")
	listener.Next().Expect(t, "method", "notifications/tools/list_changed")
	harness.Contains(t, names(a), `"plugin_s_x_y"`)
	a.Call("s", "add_tool", M{"name": "x-y"}).Expect(t, firstText, "added")
	listener.Next().Expect(t, "method", "notifications/tools/list_changed")
	expectEqual(t, "the other node's tools", names(b), names(a))
	for _, node := range c.Nodes {
		node.Get("/v1/agent/tools?q=plugin_s_x_y").Expect(t, "tools.#.tool", `["x.y"]`)
	}

	installLoaded(t, a, withCommands("notes", `{open: "Open", shut: "Shut"}`))
	b.Call("notes", "echo", nil).Expect(t, "ok", "true")
	b.Get(paletteRecent).Expect(t, "commands.#", "0")
	a.OK("POST", paletteExecute, M{"id": "plugin.notes.open"})
	b.Get(paletteRecent).Expect(t, "commands.#.title", `["Open"]`)
	b.OK("POST", paletteExecute, M{"id": "plugin.notes.shut"})
	a.Get(paletteRecent).Expect(t, "commands.#.title", `["Shut","Open"]`)

	c.Net.Handle(modelsHost, serveModels)
	console := b.Watch()
	putModels(a, "main", allModels)
	console.Next("providers.changed")
	image := prepareImage(t, c.On(b), "image.generate", M{"prompt": "a cat that nobody else may know of"})
	notifications := c.RecordNotifications()
	for _, node := range c.Nodes {
		useMedia(c.On(node), image).Says(t, "xdt_image_urls.0", paintedName(3))
		expectEqual(t, "the image", node.Get("/v1/media/"+paintedName(3)).Body, string(paintedPNG(3)))
	}
	expectRequests(t, a, modelsHost, 1)
	if opened := notifications.Opened(); strings.Contains(opened, "a cat") {
		t.Errorf("the prompt passed through the database: %s", opened)
	}
	b.OK("DELETE", "/v1/providers/main", nil)
	a.Get("/v1/providers").Expect(t, "providers.#", "0")
}
