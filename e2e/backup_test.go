package e2e

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"filippo.io/age"
	"github.com/creack/pty"

	"plughost/e2e/harness"
)

// ageKeys returns a public key, and the file of its private key.
func ageKeys(t *testing.T) (recipient, identityFile string) {
	identity, err := age.GenerateX25519Identity()
	harness.Must(t, err)
	identityFile = filepath.Join(t.TempDir(), "identity")
	harness.Must(t, os.WriteFile(identityFile, []byte(identity.String()), 0o600))
	return identity.Recipient().String(), identityFile
}

// typeAtPrompts runs a command in a terminal, and returns all that the terminal showed.
func typeAtPrompts(t *testing.T, h *harness.Host, args []string, answers ...string) string {
	command := h.Command(args...)
	tty, err := pty.Start(command)
	harness.Must(t, err)
	defer tty.Close()
	screen, shown := bufio.NewReader(tty), ""
	for _, answer := range answers {
		prompt, err := screen.ReadString(':')
		harness.Must(t, err)
		shown += prompt
		_, err = tty.WriteString(answer + "\n")
		harness.Must(t, err)
	}
	rest, _ := screen.ReadString(0)
	_ = command.Wait()
	return shown + rest
}

func TestABackupOfARunningHostRestoresOnAnotherMachine(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	const phrase = "correct horse battery"
	h := start(t)
	agent := furnish(t, h)
	expectOutput(t, h.CLI("install", probe("watched").Folder(t), "--dev", "--yes"), "watched")
	root := filepath.Join(h.Home(), "work")
	harness.Must(t, os.Mkdir(root, 0o700))
	h.OK("POST", "/v1/roots", M{"path": root})
	harness.Must(t, os.Remove(root))
	harness.Must(t, os.WriteFile(filepath.Join(h.Dir, "publisher.key"), []byte("a signing key"), 0o600))

	// What native code can leave in its folders.
	data, private := nativeDataOf(h), filepath.Join(h.Home(), "private")
	cache := filepath.Join(data, "..", "home", ".npm")
	harness.Must(t, os.MkdirAll(cache, 0o700))
	harness.Must(t, os.WriteFile(filepath.Join(cache, "download"), []byte("not for the backup"), 0o600))
	harness.Must(t, os.WriteFile(private, []byte("not for the backup"), 0o600))
	harness.Must(t, os.WriteFile(filepath.Join(data, "tool"), nil, 0o755))
	harness.Must(t, syscall.Mkfifo(filepath.Join(data, "pipe"), 0o600))
	for name, target := range map[string]string{"to-file": private, "to-folder": h.Home(), "to-own": filepath.Join(data, "state")} {
		harness.Must(t, os.Symlink(target, filepath.Join(data, name)))
	}

	file := filepath.Join(t.TempDir(), "plughost.age")
	expectFailure(t, h.CLI("backup", file), "PLUGHOST_BACKUP_PASSPHRASE")
	expectFailure(t, h.CLI("backup", filepath.Join(h.Dir, "b")), "in the data directory")
	harness.Contains(t, typeAtPrompts(t, h, []string{"backup", file}, "short"), "at least 12")
	harness.Contains(t, typeAtPrompts(t, h, []string{"backup", file}, phrase, phrase+"!"), "differ")
	harness.Contains(t, typeAtPrompts(t, h, []string{"backup", file}, phrase, phrase), "Backed up", `pipe": it is neither`)
	expectFailure(t, h.CLI("backup", file), "--replace")
	written := filesUnder(t, filepath.Dir(file))
	expectEqual(t, "the number of files written", len(written), 1)
	expectEqual(t, "whether the backup can be read", strings.Contains(written["plughost.age"], "SQLite"), false)
	info, err := os.Stat(file)
	harness.Must(t, err)
	expectEqual(t, "the backup's mode", info.Mode(), 0o600)
	expectFailure(t, h.CLI("restore", file), "is not empty")

	there := harness.Unstarted(t)
	there.Env = []string{"PLUGHOST_BACKUP_PASSPHRASE=" + phrase, "PLUGHOST_VAULT_KEY=" + masterKeyOf(7)}
	restored := there.CLI("restore", file)
	expectOutput(t, restored, "Restored", "PLUGHOST_VAULT_KEY")
	harness.Contains(t, restored.Stderr, "watched no longer follows", `work", which is not on this machine`)
	expectErased(t, there, append(sealedValuesOf(t, h), string(readFile(t, h.Dir, "vault.key"))))
	serveAt(t, there)
	expectFurnished(t, there, agent)
	there.Call("watched", "echo", nil).Expect(t, "ok", "true")
	expectEqual(t, "the status for the old machine's command line", there.As(h.Token).Do("GET", "/v1/plugins", nil).Status, 401)
	expectEqual(t, "the signing key", string(readFile(t, there.Dir, "publisher.key")), "a signing key")
	data = nativeDataOf(there)
	target, err := os.Readlink(filepath.Join(data, "to-own"))
	harness.Must(t, err)
	expectEqual(t, "the link into the data directory", target, filepath.Join(data, "state"))
	info, err = os.Stat(filepath.Join(data, "tool"))
	harness.Must(t, err)
	expectEqual(t, "the program's mode", info.Mode(), 0o700)
	there.AssertNoLeak("not for the backup", phrase, furnishedSecrets["key"])
}

func TestABackupIsConsistentWhileInstallsAndWritesGoOn(t *testing.T) {
	h := start(t)
	recipient, identity := ageKeys(t)
	release := func(n int) harness.Ghost {
		g := probe("p", key("token")).With(M{"version": fmt.Sprint("1.0.", n)})
		return g.WithFile("main.js", fmt.Sprintf("%s\ntools.echo = () => '1.0.%d';", g.Files["main.js"], n))
	}
	// Each round deletes the package of two rounds before.
	round := 0
	change := func() {
		round++
		h.SaveSecret("p", "token", fmt.Sprint("token-of-1.0.", round))
		h.Install(release(round))
	}
	h.Install(release(0))
	change()
	for range 2 {
		file, done := filepath.Join(t.TempDir(), "backup"), make(chan harness.Output, 1)
		go func() { done <- h.CLI("backup", file, "--recipient", recipient) }()
		for len(done) == 0 {
			change()
		}
		expectOutput(t, <-done, "Backed up")

		there := harness.Unstarted(t)
		expectOutput(t, there.CLI("restore", file, "--identity", identity), "Restored")
		serveAt(t, there)
		version := there.Get("/v1/plugins/p").Text("version")
		there.Call("p", "echo", nil).Expect(t, "result", version)
		there.Call("p", "fetch", getAPI).Expect(t, "result.status", "200")
		var installed, saved int
		_, err := fmt.Sscanf(version+" "+there.Net.Requests(apiHost)[0].Header.Get("Authorization"), "1.0.%d Bearer token-of-1.0.%d", &installed, &saved)
		harness.Must(t, err)
		expectEqual(t, "whether the plugin and its credential are of one moment", saved == installed || saved == installed+1, true)
		there.Stop()
	}
}
