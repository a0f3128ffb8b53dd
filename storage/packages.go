package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/jmoiron/sqlx"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	"plughost/domain/format"
	"plughost/domain/plugin"
)

// unpackers write at once, so that the thousands of files of a bundle share their waits for the disk.
const unpackers = 16

// Packages keeps each unpacked package in a directory named by its digest. The registry orders its writes.
type Packages struct {
	dir string
	// db holds a cluster's packages, of which dir is then a cache. It is nil on a personal install.
	db *DB
	// filling keeps Retain from a package that is being fetched.
	filling  sync.RWMutex
	fetching singleflight.Group
}

// NewPackages returns the store in dir, creating it if need be.
func NewPackages(dir string) (*Packages, error) { return &Packages{dir: dir}, os.MkdirAll(dir, 0o700) }

// Dir implements registry.Packages.
func (p *Packages) Dir(digest string) string { return filepath.Join(p.dir, digest) }

// Open implements registry.Packages.
func (p *Packages) Open(digest string) fs.FS { return os.DirFS(p.Dir(digest)) }

// Put implements registry.Packages. A directory appears under its digest only whole and on disk.
func (p *Packages) Put(pkg *format.Package, digest string) error {
	if p.db == nil {
		return p.unpack(pkg, digest)
	}
	p.filling.RLock()
	defer p.filling.RUnlock()
	// One at a time with a fetch of the same, which would replace the directory under a running plugin.
	for put := false; !put; {
		_, err, _ := p.fetching.Do(digest, func() (any, error) {
			put = true
			return nil, p.unpack(pkg, digest)
		})
		if put && err != nil {
			return err
		}
	}
	return p.db.write(context.Background(), func(tx *sqlx.Tx) error { return storePackage(tx, p.Dir(digest), digest) })
}

func (p *Packages) unpack(pkg *format.Package, digest string) error {
	final := filepath.Join(p.dir, digest)
	if isCopy(final, pkg, digest) {
		return nil
	}
	staging, err := os.MkdirTemp(p.dir, "staging-")
	if err != nil {
		return fmt.Errorf("unpack a package: %w", err)
	}
	defer os.RemoveAll(staging)
	if err := unpack(pkg, staging); err != nil {
		return fmt.Errorf("unpack a package: %w", err)
	}
	if !isCopy(staging, pkg, digest) {
		return plugin.Errorf(plugin.CodePackageInvalid, "The package changed while it was being installed.")
	}
	// Whatever stands there has been damaged since it was installed.
	if err := errors.Join(os.RemoveAll(final), os.Rename(staging, final)); err != nil {
		return fmt.Errorf("store a package: %w", err)
	}
	SyncDir(p.dir)
	return nil
}

// isCopy reports whether dir has that digest. of may be nil.
func isCopy(dir string, of *format.Package, digest string) bool {
	pkg, err := format.OpenUnpacked(os.DirFS(dir))
	if err != nil {
		return false
	}
	// Windows keeps no execute bits.
	if runtime.GOOS == "windows" && of != nil {
		var programs []string
		for _, file := range of.Files() {
			if file.Executable {
				programs = append(programs, file.Path)
			}
		}
		pkg.MakeExecutable(programs)
	}
	actual, err := pkg.Digest()
	return err == nil && actual == digest
}

func unpack(pkg *format.Package, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	writers, failed := errgroup.WithContext(context.Background())
	writers.SetLimit(unpackers)
	for _, file := range pkg.Files() {
		if failed.Err() == nil {
			writers.Go(func() error { return unpackFile(pkg, file, root) })
		}
	}
	if err := writers.Wait(); err != nil {
		return err
	}
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			SyncDir(path)
		}
		return err
	})
}

func unpackFile(pkg *format.Package, file format.File, root *os.Root) error {
	source, err := pkg.Open(file.Path)
	if err != nil {
		return err
	}
	defer source.Close()
	path, mode := filepath.FromSlash(file.Path), fs.FileMode(0o600)
	if file.Executable {
		mode = 0o700
	}
	if err := root.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	target, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, io.LimitReader(source, file.Size))
	return errors.Join(err, target.Sync(), target.Close())
}

// SyncDir makes a directory's entries durable where the system can; Windows cannot sync a directory.
func SyncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
}

// Retain implements registry.Packages.
func (p *Packages) Retain(digests []string) error {
	p.filling.Lock()
	err := retain(p.dir, digests)
	p.filling.Unlock()
	if p.db == nil {
		return err
	}
	return errors.Join(err, p.db.dropPackagesBut(digests))
}
