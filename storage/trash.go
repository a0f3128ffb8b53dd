package storage

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"plughost/domain/files"
	"plughost/domain/plugin"
)

// What one user's trash holds: enough to undo a mistake, and little of a disk.
const (
	trashBytes = 512 << 20
	trashFiles = 2000
)

// Trash implements files.Trash. A deleted file is USER/TIME_SIZE/content, beside origin.txt, which has its path.
type Trash struct {
	dir      string
	maxBytes int64
	maxFiles int
	mu       sync.Mutex
}

// NewTrash returns the trash in dir, which is made on first use.
func NewTrash(dir string) *Trash { return &Trash{dir: dir, maxBytes: trashBytes, maxFiles: trashFiles} }

func (t *Trash) binOf(user plugin.UserID) string {
	return filepath.Join(t.dir, url.QueryEscape(string(user)))
}

// Keep implements files.Trash.
func (t *Trash) Keep(user plugin.UserID, path string, size int64, content io.Reader) error {
	if size > t.maxBytes {
		return plugin.Errorf(plugin.CodeTooLarge, "The file was not removed: the trash holds %d MiB.", t.maxBytes>>20)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	bin := t.binOf(user)
	entry := filepath.Join(bin, fmt.Sprintf("%s_%d", time.Now().UTC().Format("20060102T150405.000000000Z"), size))
	if err := cmp.Or(os.MkdirAll(bin, 0o700), os.Mkdir(entry, 0o700)); err != nil {
		return err
	}
	if err := fillTrashEntry(entry, path, content); err != nil {
		_ = os.RemoveAll(entry)
		return err
	}
	SyncDir(entry)
	SyncDir(bin)
	return t.dropOldest(bin, filepath.Base(entry), size)
}

func fillTrashEntry(entry, origin string, content io.Reader) error {
	folder, err := os.OpenRoot(entry)
	if err != nil {
		return err
	}
	defer folder.Close()
	staged, err := files.Stage(folder, content, 0o600)
	if err != nil {
		return err
	}
	return cmp.Or(staged.Commit("content"), folder.WriteFile("origin.txt", []byte(origin+"\n"), 0o600))
}

// dropOldest spares the newest entry by its name, since the clock may have been set back.
func (t *Trash) dropOldest(bin, newest string, size int64) error {
	entries, err := os.ReadDir(bin)
	count := 1
	for _, entry := range slices.Backward(entries) {
		_, digits, _ := strings.Cut(entry.Name(), "_")
		bytes, notOurs := strconv.ParseInt(digits, 10, 64)
		if notOurs != nil || entry.Name() == newest {
			continue
		}
		if count, size = count+1, size+bytes; count > t.maxFiles || size > t.maxBytes {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(bin, entry.Name())))
		}
	}
	return err
}
