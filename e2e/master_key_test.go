package e2e

import (
	"bytes"
	"encoding/base64"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"

	"plughost/e2e/harness"
)

func masterKeyOf(filler byte) string {
	return base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{filler}, 32))
}

// filesUnder returns each regular file's content by its path.
func filesUnder(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	harness.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			found[name] = string(readFile(t, dir, name))
		}
		return err
	}))
	return found
}

func sealedValuesOf(t *testing.T, h *harness.Host) (sealed []string) {
	db := sqlx.MustOpen("sqlite3", "file:"+filepath.Join(h.Dir, "plughost.db")+"?mode=ro")
	defer db.Close()
	harness.Must(t, db.Select(&sealed, `SELECT vault_check FROM host UNION ALL SELECT sealed FROM credentials
		UNION ALL SELECT sealed FROM oauth_flows UNION ALL SELECT sealed_key FROM providers`))
	return sealed
}

func expectErased(t *testing.T, h *harness.Host, values []string) {
	t.Helper()
	for name, content := range filesUnder(t, h.Dir) {
		for _, value := range values {
			expectEqual(t, "whether "+name+" holds something of the old key", strings.Contains(content, value[:29]), false)
		}
	}
}

func TestARefusedStartChangesNoByte(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h, _ := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	database, keyFile := filepath.Join(h.Dir, "plughost.db"), filepath.Join(h.Dir, "vault.key")
	expectRefused := func(says string) {
		t.Helper()
		before := filesUnder(t, h.Dir)
		expectFailure(t, h.CLI("serve", "--addr", "127.0.0.1:0"), says)
		after := filesUnder(t, h.Dir)
		// SQLite's index of the WAL is shared memory, and the address is a dead host's.
		for _, passing := range []string{"plughost.db-shm", "host.url"} {
			delete(before, passing)
			delete(after, passing)
		}
		expectEqual(t, "whether the directory is as it was", maps.Equal(before, after), true)
	}
	h.Kill() // so that the WAL holds what the file does not
	h.Env = []string{"PLUGHOST_VAULT_KEY=" + masterKeyOf(1)}
	expectRefused("not the one")
	h.Env = nil
	harness.Must(t, os.Chmod(keyFile, 0o640))
	expectRefused("chmod 600")
	harness.Must(t, os.Remove(keyFile))
	expectRefused("vault key is missing")

	db := sqlx.MustOpen("sqlite3", database)
	db.MustExec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1); PRAGMA journal_mode = DELETE`)
	db.MustExec(`PRAGMA journal_mode = WAL`)
	harness.Must(t, db.Close())
	expectRefused("newer plughost")

	// A new database would name none of the plugins' files, and so have them erased.
	harness.Must(t, os.Truncate(database, 0))
	expectRefused("put the database back")
	harness.Must(t, os.Remove(database))
	expectRefused("put the database back")
}

func TestAFolderOfOtherFilesIsNotTakenForANewDataDirectory(t *testing.T) {
	h := harness.Unstarted(t)
	for _, folder := range []string{"tmp", "trash", "catalogues", "market-snapshots", "media", "packages", "plugin-data", "native-data"} {
		mine := filepath.Join(h.Dir, folder, "mine")
		harness.Must(t, os.MkdirAll(mine, 0o700))
		expectFailure(t, h.CLI("open", "--print"), "would erase the files in "+filepath.Dir(mine))
		harness.Must(t, os.Remove(mine))
	}
}

func TestRotationKeepsEveryCredentialAndNothingOfTheOldKey(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h := start(t)
	agent := furnish(t, h)
	h.Install(probe("later", signIn("account", nil)))
	underWay := h.OK("POST", "/v1/plugins/later/oauth/account/connect", nil).Text("openUrl")
	expectFailure(t, h.CLI("key", "rotate"), "the host is running")
	expectFailure(t, h.CLI("key", "rotat"), "unknown command")
	h.Kill()
	oldKey := strings.TrimSpace(string(readFile(t, h.Dir, "vault.key")))
	old := append(sealedValuesOf(t, h), oldKey)
	expectOutput(t, h.CLI("key", "rotate"), filepath.Join(h.Dir, "vault.key"))
	expectErased(t, h, old)
	h.Env = []string{"PLUGHOST_VAULT_KEY=" + oldKey}
	expectFailure(t, h.CLI("serve", "--addr", "127.0.0.1:0"), "not the one")

	// From the file to the environment, within the environment, and back.
	h.Env = []string{"PLUGHOST_NEW_VAULT_KEY=" + masterKeyOf(1)}
	expectOutput(t, h.CLI("key", "rotate"), "Set PLUGHOST_VAULT_KEY")
	h.Env = []string{"PLUGHOST_VAULT_KEY=" + masterKeyOf(1)}
	expectFailure(t, h.CLI("key", "rotate"), "PLUGHOST_NEW_VAULT_KEY")
	h.Env = append(h.Env, "PLUGHOST_NEW_VAULT_KEY="+masterKeyOf(1))
	expectFailure(t, h.CLI("key", "rotate"), "the key in use")
	h.Env[1] = "PLUGHOST_NEW_VAULT_KEY=" + masterKeyOf(2)
	expectOutput(t, h.CLI("key", "rotate"), "Rotated")
	expectOutput(t, h.CLI("key", "rotate"), "Rotated") // as after a kill
	expectErased(t, h, []string{masterKeyOf(1), masterKeyOf(2)})
	h.Env = []string{"PLUGHOST_VAULT_KEY=" + masterKeyOf(2)}
	expectOutput(t, h.CLI("key", "rotate", "--key-store", "file"), "Unset PLUGHOST_VAULT_KEY")

	h.Env = nil
	h.Serve()
	finishFurnishedSignIn(t, underWay)
	expectFurnished(t, h, agent)
	harness.Contains(t, h.Get("/v1/audit?action=key.rotate").Body, "environment")
}

func TestARotationMayBeKilledAtAnyPoint(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h, _ := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 6 {
		h.Stop()
		oldKey, old := readFile(t, h.Dir, "vault.key"), sealedValuesOf(t, h)
		rotation := h.Command("key", "rotate")
		harness.Must(t, rotation.Start())
		ended := make(chan error, 1)
		go func() { ended <- rotation.Wait() }()
		for began := false; !began && len(ended) == 0; time.Sleep(100 * time.Microsecond) {
			_, err := os.Stat(filepath.Join(h.Dir, "vault.key.next"))
			began = err == nil
		}
		time.Sleep(time.Duration(random.IntN(500<<round)) * time.Microsecond)
		_ = rotation.Process.Kill()
		_ = harness.Await(t, ended)

		h.Serve()
		h.Call("p", "fetch", getAPI).Expect(t, "result.status", "200")
		expectEqual(t, "the credential", h.Net.Requests(apiHost)[round].Header.Get("Authorization"), "Bearer "+secret)
		keyFiles, _ := filepath.Glob(filepath.Join(h.Dir, "vault.*"))
		expectEqual(t, "the number of key files", len(keyFiles), 1)
		if !bytes.Equal(oldKey, readFile(t, h.Dir, "vault.key")) {
			expectErased(t, h, old)
		}
	}
}
