// Package devwatch notices when a plugin's source folder has changed.
package devwatch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// settle outlasts the several writes of one save or build.
	settle = 300 * time.Millisecond
	// maxFolders is twice what a package may hold in files. Each takes one of the system's watches.
	maxFolders = 4096
)

// Watch calls changed once at the start, and then whenever the tree has been still for a moment after a change.
// The folder may vanish and come back. Watch returns nil when ctx ends.
func Watch(ctx context.Context, folder string, changed func()) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch %s: %w", folder, err)
	}
	defer watcher.Close()
	// Only the parent sees the folder being made anew. Without it, edits are still noticed.
	_ = watcher.Add(filepath.Dir(folder))

	still := time.NewTimer(0)
	defer still.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case event := <-watcher.Events:
			inside := strings.HasPrefix(event.Name, folder+string(filepath.Separator))
			if event.Op != fsnotify.Chmod && (event.Name == folder || inside && !ignored(filepath.Base(event.Name))) {
				still.Reset(settle)
			}
		case err := <-watcher.Errors:
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return fmt.Errorf("watch %s: %w", folder, err)
			}
			still.Reset(settle)
		case <-still.C:
			// New folders are watched before they are read, so that no write falls between.
			if err := addTree(watcher, folder); err != nil {
				return fmt.Errorf("watch %s: %w", folder, err)
			}
			changed()
		}
	}
}

// ignored names what tools and editors write beside the source.
func ignored(name string) bool {
	return name == "node_modules" || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") || strings.Contains(name, "___jb_")
}

func addTree(watcher *fsnotify.Watcher, folder string) error {
	count := 0
	return fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, unreadable error) error {
		switch {
		case unreadable != nil, !entry.IsDir():
			return nil //nolint:nilerr // the reload says what cannot be read
		case path != "." && ignored(entry.Name()):
			return fs.SkipDir
		case count == maxFolders:
			return fmt.Errorf("it has more than %d folders", maxFolders)
		}
		count++
		if err := watcher.Add(filepath.Join(folder, path)); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
		return nil
	})
}
