package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// The format's limits on a dir.
	maxDepositFiles     = 500
	maxDepositFileBytes = 50 << 20
	maxDepositBytes     = 500 << 20
	// maxEntriesSeen and maxDepositDepth end the walk of a tree that is huge but has few files.
	maxEntriesSeen  = 20_000
	maxDepositDepth = 64
)

// leftOutNames are the format's: tools' litter, and files that often hold credentials.
var leftOutNames = []string{
	"node_modules", ".git", ".svn", ".hg", ".idea", ".vscode", "__pycache__", ".next", ".turbo", ".cache",
	".DS_Store", "Thumbs.db", ".gitignore", ".gitattributes", ".npmrc", ".env",
}

func leftOut(name string) bool {
	return among(leftOutNames, name) || strings.HasPrefix(strings.ToLower(name), ".env.")
}

var errNoDeposit = refusal("The dir ticket is unknown, spent or expired. The agent can hand the folder over again with dir.")

// Deposit is the files of a dir, as they were when it was judged.
type Deposit struct {
	Files  []DepositFile
	source place
	guard  *guard
	bytes  int64
	seen   int
}

// DepositFile is one file of a Deposit.
type DepositFile struct {
	// Path is relative and slash-separated.
	Path  string
	Size  int64
	place place
	guard *guard
}

// Open fails if the file is no longer the one that was judged.
func (f DepositFile) Open() (io.ReadCloser, error) {
	file, err := f.guard.openFile(f.place)
	if err != nil {
		return nil, concerning(f.Path, err)
	}
	return file, nil
}

// DirTicket is what a plugin is told of a Deposit.
type DirTicket struct {
	Token      string   `json:"token"`
	FileCount  int      `json:"file_count"`
	TotalBytes int64    `json:"total_bytes"`
	RelPaths   []string `json:"rel_paths"`
}

// survey lists a folder, or takes a single file.
func (g *guard) survey(absolute string) (*Deposit, error) {
	source, err := g.locate(absolute)
	if err != nil {
		return nil, err
	}
	d := &Deposit{source: source, guard: g}
	if name := filepath.Base(source.path); source.info.IsDir() {
		var folder *os.Root
		if folder, err = g.openFolder(source); err == nil {
			err = d.walk(folder, source.path, "")
		}
	} else if !leftOut(name) {
		err = d.add(name, source)
	}
	if err == nil && len(d.Files) == 0 {
		err = invalid("It has no file to hand over. Links, credentials, .env files, .git and the like are left out.")
	}
	slices.SortFunc(d.Files, func(a, b DepositFile) int { return strings.Compare(a.Path, b.Path) })
	return d, err
}

// walk adds what is in folder, and closes it.
func (d *Deposit) walk(folder *os.Root, absolute, relative string) error {
	defer folder.Close()
	names, err := readNames(folder, maxEntriesSeen-d.seen+1)
	if err != nil {
		return err
	}
	if d.seen += len(names); d.seen > maxEntriesSeen || strings.Count(relative, "/") >= maxDepositDepth {
		return invalid("It has more than %d entries, or folders more than %d deep.", maxEntriesSeen, maxDepositDepth)
	}
	for _, name := range slices.DeleteFunc(names, leftOut) {
		entry := place{path: filepath.Join(absolute, name)}
		switch entry.info, err = folder.Lstat(name); {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return plainly(err)
		case d.guard.forbids(entry):
		case entry.info.Mode().IsRegular():
			err = d.add(path.Join(relative, name), entry)
		case entry.info.IsDir():
			var below *os.Root
			if below, err = d.guard.step(folder, name, entry.path, false); err != nil {
				return concerning(path.Join(relative, name), err)
			}
			err = d.walk(below, entry.path, path.Join(relative, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readNames returns up to limit of a folder's entries.
func readNames(folder *os.Root, limit int) ([]string, error) {
	dir, err := folder.Open(".")
	if err != nil {
		return nil, plainly(err)
	}
	defer dir.Close()
	names, err := dir.Readdirnames(limit)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return names, plainly(err)
}

func (d *Deposit) add(relative string, file place) error {
	size := file.info.Size()
	switch d.bytes += size; {
	case len(d.Files) == maxDepositFiles:
		return invalid("It has more than %d files.", maxDepositFiles)
	case size > maxDepositFileBytes:
		return invalid("It has a file larger than %d MiB.", maxDepositFileBytes>>20)
	case d.bytes > maxDepositBytes:
		return invalid("Its files are larger than %d MiB in all.", maxDepositBytes>>20)
	}
	d.Files = append(d.Files, DepositFile{Path: relative, Size: size, place: file, guard: d.guard})
	return nil
}

func (d *Deposit) verify() error {
	for _, file := range d.Files {
		content, err := file.Open()
		if err != nil {
			return err
		}
		_ = content.Close()
	}
	return nil
}

func (s *Service) issueDeposit(holder Holder, d *Deposit) *DirTicket {
	told := &DirTicket{Token: s.tickets.issue(holder, d), FileCount: len(d.Files), TotalBytes: d.bytes}
	for _, file := range d.Files {
		told.RelPaths = append(told.RelPaths, file.Path)
	}
	return told
}

// Deposit returns what the holder's dir ticket stands for. Nothing may be sent of it before SpendDeposit.
func (s *Service) Deposit(holder Holder, token string) (*Deposit, error) {
	if d, ok := s.tickets.find(holder, token).(*Deposit); ok {
		return d, nil
	}
	return nil, errNoDeposit
}

// SpendDeposit succeeds once for each dir ticket, and only while its files are as they were.
func (s *Service) SpendDeposit(holder Holder, token string) error {
	d, err := s.Deposit(holder, token)
	if err != nil || !s.tickets.take(holder, token) {
		return errNoDeposit
	}
	return d.verify()
}
