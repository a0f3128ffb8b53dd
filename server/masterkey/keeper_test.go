package masterkey

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plughost/domain/plugin"
	"plughost/server/datadir"
)

type memoryKeychain struct {
	secrets map[string]string
	locked  error
}

func (m *memoryKeychain) Get(account string) (string, error) {
	secret, found := m.secrets[account]
	if !found {
		return "", fs.ErrNotExist
	}
	if m.locked != nil {
		return "", m.locked
	}
	return secret, nil
}

func (m *memoryKeychain) Set(account, secret string) error {
	if m.locked == nil {
		m.secrets[account] = secret
	}
	return m.locked
}

func (m *memoryKeychain) Delete(account string) error {
	delete(m.secrets, account)
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newKeeper(t *testing.T, keychain *memoryKeychain) Keeper {
	k := Keeper{Dir: datadir.Dir(t.TempDir()), Keychain: keychain}
	must(t, os.Mkdir(k.Dir.Path(datadir.Temp), 0o700))
	return k
}

// opened starts as a host does, and returns the key that then holds.
func opened(t *testing.T, k Keeper) Key {
	t.Helper()
	db, err := k.Open(t.Context())
	must(t, err)
	must(t, db.Close())
	key, err := k.Find(t.Context())
	must(t, err)
	return key
}

func expectRefusal(t *testing.T, k Keeper, says string) {
	t.Helper()
	if _, err := k.Open(t.Context()); err == nil || !strings.Contains(err.Error(), says) {
		t.Fatalf("got %v, want %q", err, says)
	}
}

func TestEachInstallHasAKeychainEntryThatFollowsItsDirectory(t *testing.T) {
	keychain := &memoryKeychain{secrets: map[string]string{}, locked: errors.New("locked")}
	k := newKeeper(t, keychain)
	expectRefusal(t, k, "unlock the keychain")
	keychain.locked = nil
	key, other := opened(t, k), opened(t, newKeeper(t, keychain))
	line, _ := k.Dir.Read(datadir.VaultKey)
	if len(keychain.secrets) != 2 || bytes.Equal(key.Bytes, other.Bytes) || strings.Contains(line, Encode(key.Bytes)) {
		t.Fatalf("the keychain has %d entries, and the key file %q", len(keychain.secrets), line)
	}

	moved := Keeper{Dir: datadir.Dir(filepath.Join(t.TempDir(), "moved")), Keychain: keychain}
	must(t, os.Rename(string(k.Dir), string(moved.Dir)))
	if !bytes.Equal(opened(t, moved).Bytes, key.Bytes) {
		t.Fatal("the key changed with the path")
	}
	expectRefusal(t, Keeper{Dir: moved.Dir}, "keychain of another system")
	keychain.locked = errors.New("locked")
	expectRefusal(t, moved, "unlock the keychain")
	keychain.locked = nil
	keychain.secrets[key.account] = Encode(other.Bytes)
	expectRefusal(t, moved, "not the one")
	delete(keychain.secrets, key.account)
	expectRefusal(t, moved, "missing")
	if len(keychain.secrets) != 1 {
		t.Fatal("a refusal made a key")
	}
}

func TestARotationLeavesOneKeyInThePlaceAskedFor(t *testing.T) {
	keychain := &memoryKeychain{secrets: map[string]string{}}
	k := newKeeper(t, keychain)
	last := opened(t, k)
	for _, step := range []struct {
		asked, want Place
		entries     int
	}{{"", InKeychain, 1}, {InFile, InFile, 0}, {"", InFile, 0}, {InKeychain, InKeychain, 1}} {
		_, err := k.Rotate(t.Context(), Target{Place: step.asked})
		must(t, err)
		key := opened(t, k)
		if key.Place != step.want || len(keychain.secrets) != step.entries || bytes.Equal(key.Bytes, last.Bytes) {
			t.Fatalf("%+v: the key is in %s, and the keychain has %d", step, key.Where, len(keychain.secrets))
		}
		last = key
	}
}

func TestAStartSettlesARotationThatStoppedAfterAnyStep(t *testing.T) {
	const commit = 3
	for count := 1; count <= 6; count++ {
		keychain := &memoryKeychain{secrets: map[string]string{}}
		k := newKeeper(t, keychain)
		want := opened(t, k)
		db, err := k.Open(t.Context())
		must(t, err)
		var next Key
		for _, step := range []func() error{
			func() (err error) { next, err = k.create(nextKey, InKeychain); return err },
			func() error { return k.Dir.Write(rotating, fingerprint(next.Bytes)) },
			func() error { _, err := db.Reseal(t.Context(), next.Bytes, plugin.AuditEntry{}); return err },
			func() error { return keychain.Delete(want.account) },
			func() error { return os.Remove(k.Dir.Path(datadir.VaultKey)) },
			func() error { return os.Rename(k.Dir.Path(nextKey), k.Dir.Path(datadir.VaultKey)) },
		}[:count] {
			must(t, step())
		}
		must(t, db.Close())
		if count >= commit {
			want = next
		}
		got := opened(t, k)
		keyFiles, _ := filepath.Glob(k.Dir.Path("vault.*"))
		if !bytes.Equal(got.Bytes, want.Bytes) || len(keychain.secrets) != 1 || len(keyFiles) != 1 {
			t.Fatalf("after %d steps the key is in %s, the keychain has %d, and the files are %v", count, got.Where, len(keychain.secrets), keyFiles)
		}
	}
}
