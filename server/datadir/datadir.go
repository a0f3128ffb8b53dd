// Package datadir lays out the data directory, through which the CLI also finds the running host.
package datadir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"plughost/storage"
)

// The entries of a data directory.
const (
	Database   = "plughost.db"
	Packages   = "packages"
	Media      = "media"
	PluginData = "plugin-data"
	NativeData = "native-data"
	Trash      = "trash"
	Catalogues = "catalogues"
	Snapshots  = "market-snapshots"
	Temp       = "tmp"
	VaultKey   = "vault.key"
	OwnerToken = "owner.token"
	Log        = "host.log"
	PublicURL  = "public.url"
	address    = "host.url"
	Lock       = "host.lock"
	Config     = "config.toml"
	turnLock   = "clients.lock"
	// PackageCache takes the place of Packages on a node of a cluster, whose packages are in the database.
	PackageCache = "package-cache"
	// PublisherKey holds an author's signing key, where no plugin can reach it.
	PublisherKey = "publisher.key"
)

// lockPatience outlasts a client's glance at the lock.
const lockPatience = 300 * time.Millisecond

const turnPoll = 10 * time.Millisecond

// ErrNotRunning means that no host is serving the directory.
var ErrNotRunning = errors.New("no host is running")

// Dir is the absolute path of a data directory.
type Dir string

// Default returns the place that the system has for a program's data, or "" for a user with no home.
func Default() string {
	base, err := os.UserConfigDir()
	if runtime.GOOS != "darwin" && runtime.GOOS != "windows" {
		if base, err = os.Getenv("XDG_DATA_HOME"), nil; base == "" {
			base, err = os.UserHomeDir()
			base = filepath.Join(base, ".local", "share")
		}
	}
	if err != nil {
		return ""
	}
	return filepath.Join(base, "plughost")
}

// At returns the directory at path, which need not exist.
func At(path string) (Dir, error) {
	if path == "" {
		return "", errors.New("there is no home directory for the data; set --data-dir")
	}
	absolute, err := filepath.Abs(path)
	return Dir(absolute), err
}

// Path returns the path of an entry.
func (d Dir) Path(entry string) string { return filepath.Join(string(d), entry) }

// Create makes the directory, for its owner alone, if it does not exist.
func (d Dir) Create() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("create the data directory: %w", err)
	}
	return nil
}

// Claim makes the caller the directory's one host until it calls release or exits.
func (d Dir) Claim(ctx context.Context) (release func() error, err error) {
	if err := d.Create(); err != nil {
		return nil, err
	}
	if !d.has(Database) {
		if err := d.CheckNew(); err != nil {
			return nil, err
		}
		// A new directory must outlast a power cut, like the writes that will be acknowledged in it.
		storage.SyncDir(filepath.Dir(string(d)))
	}
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	held := flock.New(d.Path(Lock))
	if _, err := held.TryLockContext(ctx, lockPatience/10); errors.Is(err, context.DeadlineExceeded) {
		url, _ := d.Read(address)
		return nil, fmt.Errorf("another plughost is already serving %s (%s); end it with `plughost stop`, or give this one its own --data-dir", d, url)
	} else if err != nil {
		return nil, fmt.Errorf("lock the data directory: %w", err)
	}
	// What a killed host left behind.
	err = errors.Join(os.RemoveAll(d.Path(address)), storage.Erase(d.Path(Temp)), os.Mkdir(d.Path(Temp), 0o700))
	if err != nil {
		return nil, errors.Join(err, held.Unlock())
	}
	return func() error { return errors.Join(os.RemoveAll(d.Path(address)), held.Unlock()) }, nil
}

// Announce tells clients where the host answers.
func (d Dir) Announce(url string) error { return d.Write(address, url) }

// FindHost returns the running host's URL. It trusts the address only while the lock is held:
// after a crash, another program may have the port, and must not be sent the owner's token.
func (d Dir) FindHost() (string, error) {
	url, err := d.Read(address)
	if errors.Is(err, fs.ErrNotExist) {
		return "", ErrNotRunning
	}
	if err != nil {
		return "", err
	}
	claimed, err := d.Claimed()
	if err == nil && !claimed {
		return "", ErrNotRunning
	}
	return url, err
}

// Claimed reports whether a host has the directory. It may still be starting, or already stopping.
func (d Dir) Claimed() (bool, error) {
	// Only Claim makes the lock's file, which marks the directory as a host's.
	probe := flock.New(d.Path(Lock), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		free, err = true, nil
	}
	if free {
		// A killed host's address must not look current while the next one starts. Claim tries again.
		_ = os.Remove(d.Path(address))
	}
	return !free, err
}

// AwaitRelease returns once no host has the directory.
func (d Dir) AwaitRelease(ctx context.Context) error {
	probe := flock.New(d.Path(Lock), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	_, err := probe.TryRLockContext(ctx, turnPoll)
	return err
}

// TakeTurn keeps other commands from starting the host, or making a client's token, until done is called.
func (d Dir) TakeTurn(ctx context.Context) (done func(), err error) {
	if err := d.Create(); err != nil {
		return nil, err
	}
	turn := flock.New(d.Path(turnLock))
	if _, err := turn.TryLockContext(ctx, turnPoll); err != nil {
		return nil, fmt.Errorf("wait for another command that is using %s: %w", d, err)
	}
	return func() { _ = turn.Close() }, nil
}

// ClientToken is the entry that holds the agent token of an MCP client.
func ClientToken(name string) string { return "client-" + name + ".token" }

// ReadPrivate is Read for a secret, which it refuses if other users can read it too.
func (d Dir) ReadPrivate(entry string) (string, error) {
	// Windows has no such bits: there the folder's access list decides.
	if info, err := os.Stat(d.Path(entry)); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("other users can use %s; run chmod 600 on it", d.Path(entry))
	}
	return d.Read(entry)
}

// Read returns the one line in an entry.
func (d Dir) Read(entry string) (string, error) {
	text, err := os.ReadFile(d.Path(entry))
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF")), err
}

// Write replaces an entry with one line, whole and durably, readable by its owner alone.
func (d Dir) Write(entry, line string) error { return d.writeVia(d.Path(Temp), entry, line) }

func (d Dir) writeVia(drafts, entry, line string) error {
	file, err := os.CreateTemp(drafts, entry)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	defer storage.SyncDir(string(d))
	return os.Rename(file.Name(), d.Path(entry))
}
