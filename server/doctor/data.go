package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"plughost/domain/plugin"
	"plughost/server/datadir"
	"plughost/server/masterkey"
	"plughost/storage"
)

// leastRoom is what the database's log and a small package need.
const leastRoom = 8 << 20

// personal examines a personal install's data directory, and changes nothing in it.
func personal(ctx context.Context, dir datadir.Dir, running bool) []plugin.Finding {
	if len(dir.MissingFolders()) > 0 {
		return []plugin.Finding{unmade(dir), vaultKey(ctx, dir, running)}
	}
	findings := []plugin.Finding{directory(dir)}
	stored, err := storage.Inspect(ctx, dir.Path(datadir.Database))
	if errors.Is(err, storage.ErrNoDatabase) {
		if err := dir.CheckNew(); err != nil {
			return append(findings, plugin.Fault("Database", err.Error()+".", "Keep the directory as it is. To start afresh, move it away."))
		}
		return append(findings, vaultKey(ctx, dir, running))
	}
	if err == nil {
		err = errors.Join(stored.Verify(ctx), stored.Close())
	}
	if err != nil {
		return append(findings, plugin.Fault("Database", err.Error(), "If it is damaged, keep the directory as it is, and `plughost restore` a backup into a new one."))
	}
	return append(findings, plugin.Sound("Database", "It is whole."), vaultKey(ctx, dir, running))
}

// unmade tries the folder in which the first start would have to make the directory.
func unmade(dir datadir.Dir) plugin.Finding {
	const name = "Data directory"
	missing := dir.MissingFolders()
	if err := tryWriting(filepath.Dir(missing[len(missing)-1])); err != nil {
		return plugin.Fault(name, fmt.Sprintf("%s cannot be made: %v", dir, err), "Make it for this account, or choose another with --data-dir.")
	}
	return plugin.Sound(name, fmt.Sprintf("The first start will make %s.", dir))
}

func directory(dir datadir.Dir) plugin.Finding {
	const name = "Data directory"
	if err := tryWriting(string(dir)); err != nil {
		return plugin.Fault(name, fmt.Sprintf("%d MiB cannot be written: %v", leastRoom>>20, err), "Free some space, or give this account the right to write "+string(dir)+".")
	}
	if open := readableByOthers(dir); len(open) > 0 {
		return plugin.Fault(name, "Other users can read "+strings.Join(open, ", ")+".", fmt.Sprintf("chmod -R go-rwx %q", dir))
	}
	return plugin.Sound(name, string(dir))
}

func tryWriting(folder string) error {
	file, err := os.CreateTemp(folder, "plughost-doctor")
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, leastRoom))
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

// readableByOthers names the entries that hold secrets or users' data, and are not their owner's alone.
func readableByOthers(dir datadir.Dir) (open []string) {
	// Windows has no such bits, and behind a closed directory they do not matter.
	if info, err := os.Stat(string(dir)); runtime.GOOS == "windows" || err != nil || info.Mode().Perm()&0o011 == 0 {
		return nil
	}
	entries, _ := os.ReadDir(string(dir)) // what cannot be listed could not be written either
	for _, entry := range entries {
		info, err := entry.Info()
		if kind := filepath.Ext(entry.Name()); err == nil && info.Mode().Perm()&0o044 != 0 &&
			(entry.IsDir() || kind == ".key" || kind == ".token" || strings.HasPrefix(kind, ".db")) {
			open = append(open, entry.Name())
		}
	}
	return open
}

func vaultKey(ctx context.Context, dir datadir.Dir, running bool) plugin.Finding {
	const name = "Vault key"
	switch where, err := masterkey.For(dir, os.Getenv(masterkey.Variable)).Check(ctx); {
	case errors.Is(err, storage.ErrNoDatabase):
		return plugin.Sound(name, "The next start will choose one.")
	case err == nil:
		return plugin.Sound(name, "The one in "+where+" fits.")
	case running:
		return plugin.Note(name, "The running host has it, but this shell does not: "+err.Error()+".",
			"If the host takes it from "+masterkey.Variable+", all is well. Otherwise put it back before the host stops.")
	default:
		return plugin.Fault(name, err.Error()+".", "Correct the key, or put it back. Without it any saved credentials are lost, but for a backup, which holds its own key.")
	}
}
