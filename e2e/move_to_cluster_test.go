package e2e

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"plughost/e2e/harness"
	"plughost/e2e/harness/postgres"
	"plughost/e2e/standin/idp"
)

// operatorOf gives a shell with a cluster's settings, on a machine that runs no node.
func operatorOf(t *testing.T, c *harness.Cluster, env ...string) *harness.Host {
	h := harness.Unstarted(t)
	h.Env = append([]string{"PLUGHOST_DATABASE_URL=" + c.DatabaseURL, "PLUGHOST_SHARED_DIR=" + c.SharedDir, "PLUGHOST_VAULT_KEY=" + c.VaultKey}, env...)
	return h
}

func TestAPersonalInstallMovesToAClusterAndBack(t *testing.T) {
	t.Parallel()
	recipient, identity := ageKeys(t)
	file := filepath.Join(t.TempDir(), "personal.age")
	h := harness.Unstarted(t)
	serveAt(t, h)
	agent := furnish(t, h)
	h.Install(wholePlugin("ticking", true))
	expectOutput(t, h.CLI("backup", file, "--recipient", recipient), "Backed up")
	h.Stop()

	people := harness.NewPeople(t)
	c := harness.StartCluster(t, 0, people.Flags...)
	operator := operatorOf(t, c)
	refused := func(env string, says string, args ...string) {
		t.Helper()
		output := operatorOf(t, c, env).CLI(args...)
		expectFailure(t, output, says)
		expectEqual(t, "whether the password shows", strings.Contains(output.Stdout+output.Stderr, postgres.Password), false)
	}
	restore, serve := []string{"restore", file, "--identity", identity}, []string{"serve", "--addr", "127.0.0.1:0"}
	whole := readFile(t, file)
	harness.Must(t, os.WriteFile(file, whole[:len(whole)-10], 0o600))
	refused("", "cut short", restore...)
	expectEqual(t, "the files after a failure", len(filesUnder(t, c.SharedDir)), 0)
	harness.Must(t, os.WriteFile(file, whole, 0o600))
	refused("PLUGHOST_VAULT_KEY=", "needs PLUGHOST_VAULT_KEY", restore...)
	refused("PLUGHOST_SHARED_DIR="+h.Dir, "a folder of its own", restore...)
	restored := operator.CLI(restore...)
	expectOutput(t, restored, "Restored the database")
	harness.Contains(t, restored.Stderr, "--as-local")
	refused("", "holds an install already", restore...)
	refused("PLUGHOST_VAULT_KEY="+masterKeyOf(1), "the key that the other nodes have", serve...)
	refused("PLUGHOST_SHARED_DIR=", "needs --shared-dir", serve...)
	refused("PLUGHOST_SHARED_DIR="+t.TempDir(), "is not the volume", serve...)
	dump := c.Dump()
	for _, old := range sealedValuesOf(t, h) {
		expectEqual(t, "whether the old key still opens something", strings.Contains(dump, hex.EncodeToString([]byte(old))), false)
	}

	node := c.AddNode()
	harness.Poll(t, "the service to run, with no call", func() bool { return node.Get("/v1/services").Text("services.0.state") == "running" })
	// The owner signs in too early, as someone new, and is told the way out.
	const email = "owner@example.com"
	people.Admin(node, email).Get("/v1/plugins/keyed").Expect(t, "needsSetup", "true")
	expectFailure(t, node.CLI("member", "add", email, "--as-local"), "plughost member remove "+email)
	expectOutput(t, node.CLI("member", "remove", email, "--yes"), "Removed")
	expectOutput(t, node.CLI("member", "add", email, "--as-local"), "administrator")
	signedIn := people.Try(node, idp.Person{Email: email}).Text("token")

	report := operator.CLI("doctor").Stdout
	harness.Contains(t, report, "The install is in the database", "PLUGHOST_VAULT_KEY fits", c.SharedDir)
	harness.Contains(t, operator.CLI("doctor", "--shared-dir", t.TempDir()).Stdout, "is not the volume")
	expectEqual(t, "the status of a root on the shared volume", node.Do("POST", "/v1/roots", M{"path": filepath.Join(c.SharedDir, "media")}).Status/100, 4)
	refused("", "lies in the shared directory", "backup", filepath.Join(c.SharedDir, "media", "cluster.age"), "--recipient", recipient)
	again := filepath.Join(t.TempDir(), "cluster.age")
	expectOutput(t, operator.CLI("backup", again, "--recipient", recipient), "Backed up the database")
	rotate := []string{"key", "rotate"}
	refused("PLUGHOST_NEW_VAULT_KEY="+masterKeyOf(2), "stop every node", rotate...)
	node.Stop()
	lost := harness.Unstarted(t)
	expectFailure(t, lost.CLI(slices.Concat(serve, []string{"--data-dir", node.Dir})...), "a cluster's node")

	for range 2 {
		expectOutput(t, operatorOf(t, c, "PLUGHOST_NEW_VAULT_KEY="+masterKeyOf(2)).CLI(rotate...), "Rotated")
	}
	refused("", "the key that the other nodes have", serve...)
	c.VaultKey = masterKeyOf(2)
	node = c.AddNode()
	node.Client = node.As(signedIn)
	expectFurnished(t, node, agent)
	c.Note(report)
	c.AssertNoLeak(postgres.Password, furnishedSecrets["key"], furnishedSecrets["refresh"], furnishedSecrets["provider"])

	expectOutput(t, lost.CLI("restore", again, "--identity", identity), "Restored")
	serveAt(t, lost)
	expectFurnished(t, lost, agent)
}

func TestAnOlderInstallMovesToACluster(t *testing.T) {
	t.Parallel()
	recipient, identity := ageKeys(t)
	file := filepath.Join(t.TempDir(), "personal.age")
	h := unpackStored(t, "testdata/stored/format-11.zip")
	expectOutput(t, h.CLI("backup", file, "--recipient", recipient), "Backed up")
	c := harness.StartCluster(t, 0)
	h.Env = []string{"PLUGHOST_VAULT_KEY=" + c.VaultKey}
	expectOutput(t, h.CLI("restore", file, "--identity", identity, "--database-url", c.DatabaseURL, "--shared-dir", c.SharedDir), "Restored")
	expectFurnished(t, c.AddNode(), string(readFile(t, h.Dir, furnishedToken)))
}
