package registry

import (
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// lazyEntry reads the record's package at its first use, and at each later one while the system will not let it be read.
// unread, if set, is the plugin as such an attempt left it. Only the first attempt has the patience given.
func (r *Registry) lazyEntry(record *plugin.Record, unread *plugin.Plugin, patience time.Duration) entry {
	var reading sync.Mutex
	var read atomic.Pointer[plugin.Plugin]
	return entry{record, func() *plugin.Plugin {
		if p := read.Load(); p != nil {
			return p
		}
		reading.Lock()
		defer reading.Unlock()
		if p := read.Load(); p != nil {
			return p
		}
		p := r.openWithin(*record, patience)
		patience = briefly
		if p.Unread && unread != nil {
			return unread
		}
		if p.LoadError != "" {
			r.Log.Error("a plugin did not load", "plugin", p.ID, "error", p.LoadError)
		}
		if p.Unread {
			unread = p
			return p
		}
		if unread != nil {
			defer r.announceRead(p)
		}
		read.Store(p)
		return p
	}}
}

// announceRead tells those who saw the plugin without its manifest to look again. Get's caller may hold any lock.
func (r *Registry) announceRead(p *plugin.Plugin) {
	if r.instances == nil {
		return
	}
	go r.instances.supervise(func() {
		r.publishing.Lock()
		defer r.publishing.Unlock()
		if current, _ := r.Get(p.ID); current == p {
			r.publish(p.ID, p, event.Reload)
			r.afterWriting = nil
		}
	})
}

// watchedFS notes a failure that says nothing of the files themselves, such as a lack of descriptors.
// The readers of manifests take any failure for a fault of the package, and overlook some.
type watchedFS struct {
	files   fs.FS
	refusal atomic.Value // of syscall.Errno
}

var passingFailures = []syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EIO, syscall.EAGAIN, syscall.ESTALE, syscall.EACCES}

func (w *watchedFS) note(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok && slices.Contains(passingFailures, errno) {
		w.refusal.Store(errno)
	}
	return err
}

func (w *watchedFS) Open(name string) (fs.File, error) {
	file, err := w.files.Open(name)
	return file, w.note(err)
}

func (w *watchedFS) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(w.files, name)
	return info, w.note(err)
}

func (w *watchedFS) Lstat(name string) (fs.FileInfo, error) {
	info, err := fs.Lstat(w.files, name)
	return info, w.note(err)
}

func (w *watchedFS) ReadLink(name string) (string, error) {
	target, err := fs.ReadLink(w.files, name)
	return target, w.note(err)
}
