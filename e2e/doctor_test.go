package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"plughost/e2e/harness"
)

func TestDoctorNamesEachFaultWithItsFix(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	t.Parallel()
	h := harness.Start(t)
	h.Install(harness.Probe("unset", harness.Key("token")))
	// examine expects the named finding to say the phrases, and to be the only fault if it is one.
	examine := func(name string, fault bool, phrases ...string) {
		t.Helper()
		report := h.CLI("doctor", "--json")
		findings := harness.Parse(report.Stdout)
		findings.Says(t, `findings.#(name=="`+name+`")`, phrases...)
		faults, code := "[]", 0
		if fault {
			faults, code = `["`+name+`"]`, 1
			findings.Says(t, `findings.#(name=="`+name+`")`, `"fix"`)
		}
		findings.Expect(t, "findings.#(ok==false)#.name", faults)
		expectEqual(t, "the exit status", report.Code, code)
	}
	in := func(entry string) string { return filepath.Join(h.Dir, entry) }
	examine("Plugin unset", false, "plughost setup unset")

	harness.Must(t, os.Rename(in("vault.key"), in("aside")))
	examine("Vault key", false, "before the host stops")
	h.Stop()
	examine("Vault key", true, "is missing")
	harness.Must(t, os.Rename(in("aside"), in("vault.key")))

	harness.Must(t, os.WriteFile(in("config.toml"), []byte("adr = 1\n"), 0o600))
	examine("Settings", true, "config.toml:1", "addr")
	harness.Must(t, os.Remove(in("config.toml")))

	harness.Must(t, os.Chmod(h.Dir, 0o755))
	harness.Must(t, os.Chmod(in("owner.token"), 0o644))
	examine("Data directory", true, "can read owner.token.", "chmod")
	harness.Must(t, os.Chmod(h.Dir, 0o700))

	database, err := os.ReadFile(in("plughost.db"))
	harness.Must(t, err)
	const page = 4096
	copy(database[len(database)-page:], bytes.Repeat([]byte{0xff}, page))
	harness.Must(t, os.WriteFile(in("plughost.db"), database, 0o600))
	examine("Database", true, "plughost restore")
	harness.Must(t, os.Remove(in("plughost.db")))
	examine("Database", true, "put the database back")

	harness.Must(t, os.RemoveAll(h.Dir))
	h.Env = []string{"PLUGHOST_VAULT_KEY=short"}
	examine("Vault key", true, "32 bytes")
}
