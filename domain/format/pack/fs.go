package pack

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// Open implements fs.FS. Reading a file yields the size that Files lists, or fails.
func (p *Package) Open(name string) (fs.File, error) {
	if m := p.find(name); m != nil {
		return m.openFile()
	}
	if entries, found := p.folders[name]; found {
		return &openFolder{info: folderInfo(name), unread: entries}, nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

func listFolders(files []*member) map[string][]fs.DirEntry {
	folders := map[string][]fs.DirEntry{".": nil}
	for _, m := range files {
		for name := range prefixes(m.Path) {
			if _, listed := folders[name]; listed {
				continue
			}
			entry := m.info()
			if name != m.Path {
				entry, folders[name] = folderInfo(name), nil
			}
			parent := path.Dir(name)
			folders[parent] = append(folders[parent], fs.FileInfoToDirEntry(entry))
		}
	}
	for _, entries := range folders {
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return folders
}

type info struct {
	name string
	size int64
	mode fs.FileMode
}

func (f File) info() info         { return info{name: path.Base(f.Path), size: f.Size, mode: f.mode()} }
func folderInfo(name string) info { return info{name: path.Base(name), mode: fs.ModeDir | 0o755} }

func (i info) Name() string               { return i.name }
func (i info) Size() int64                { return i.size }
func (i info) Mode() fs.FileMode          { return i.mode }
func (i info) ModTime() time.Time         { return time.Time{} }
func (i info) IsDir() bool                { return i.mode.IsDir() }
func (i info) Sys() any                   { return nil }
func (i info) Stat() (fs.FileInfo, error) { return i, nil }

type openFile struct {
	info
	io.ReadCloser
	path string
	left int64
}

func (m *member) openFile() (fs.File, error) {
	contents, err := m.open()
	if err != nil {
		return nil, unreadable(m.Path, err)
	}
	return &openFile{info: m.info(), ReadCloser: contents, path: m.Path, left: m.Size}, nil
}

var errChanged = errors.New("it changed while the package was being read")

func (f *openFile) Read(b []byte) (int, error) {
	n, err := f.ReadCloser.Read(b)
	f.left -= int64(n)
	ended := errors.Is(err, io.EOF)
	switch {
	case f.left < 0, ended && f.left > 0:
		return 0, unreadable(f.path, errChanged)
	case err != nil && !ended:
		return n, unreadable(f.path, err)
	}
	return n, err
}

func unreadable(name string, err error) error {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	switch {
	case errors.Is(err, zip.ErrFormat), errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("is damaged: it does not have the size or place that the archive declares")
	case errors.Is(err, zip.ErrChecksum):
		err = errors.New("is damaged: its checksum does not match")
	default:
		err = fmt.Errorf("cannot be read: %w", err)
	}
	return invalid(problemAt(name, err))
}

type openFolder struct {
	info
	unread []fs.DirEntry
}

func (f *openFolder) Close() error { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.name, Err: errors.New("is a folder")}
}

func (f *openFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	entries := slices.Clone(f.unread[:n])
	f.unread = f.unread[n:]
	return entries, nil
}
