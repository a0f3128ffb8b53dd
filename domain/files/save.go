package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"plughost/domain/interaction"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

const (
	// The format's limits on a save ticket.
	maxSaveWrites = 16
	maxSaveBytes  = 512 << 20
	// maxNameClashes ends the search for a free name.
	maxNameClashes = 1000
)

var (
	errPlanMode       = refusal("The session is in Plan mode, in which nothing is written.")
	errSaveTicketUsed = refusal("The save ticket is used up: it allows %d files and %d MiB.", maxSaveWrites, maxSaveBytes>>20)
)

// SaveTicket lets a plugin add files to one folder.
type SaveTicket struct {
	service *Service
	caller  permission.Caller
	// session is as it was when the ticket was made.
	session permission.Session
	folder  place
	// workdir is set if the folder came with it, and so rests on its root.
	workdir *place
	// writes and bytes count those under way too. A write that fails gives its share back.
	writes, bytes atomic.Int64
}

// SaveTicket returns the holder's ticket, if it can take a file.
func (s *Service) SaveTicket(holder Holder, token string) (*SaveTicket, error) {
	t, ok := s.tickets.find(holder, token).(*SaveTicket)
	switch {
	case !ok:
		return nil, refusal("The save ticket is unknown or expired. The agent can hand a folder over with save_dir.")
	case t.writes.Load() >= maxSaveWrites:
		return nil, errSaveTicketUsed
	}
	return t, t.check()
}

// check fails once what the ticket was given under has ended or changed.
func (t *SaveTicket) check() error {
	s := t.service
	now, err := s.Authority.Resolve(t.caller)
	if err != nil {
		return refusal("The save ticket ended with its session.")
	}
	if err := cmp.Or(s.mayWrite(now), s.stillHolds(t.session)); err != nil || t.workdir == nil {
		return err
	}
	return s.stillMayWorkIn(now, *t.workdir)
}

func (s *Service) mayWrite(session permission.Session) error {
	if s.Authority.Current(session).Mode == permission.ModePlan {
		return errPlanMode
	}
	return nil
}

// Save adds a file under a name like the wished one, and never replaces another. If it fails it leaves nothing.
func (t *SaveTicket) Save(ctx context.Context, wish string, content io.Reader, user interaction.Audience) (name string, size int64, err error) {
	charged := &chargedReader{Reader: content, ticket: t}
	defer func() {
		if err != nil {
			t.writes.Add(-1)
			t.bytes.Add(-charged.size)
		}
	}()
	if t.writes.Add(1) > maxSaveWrites {
		return "", 0, errSaveTicketUsed
	}
	name = savedName(wish)
	g, target := t.service.guardFor(t.session.User), filepath.Join(t.folder.path, name)
	if g.isClosed() {
		return "", 0, errMember
	}
	if g.forbidsPath(target) {
		return "", 0, errProtected
	}
	if steers(target) || steersByLink(target, t.session.Workdir) {
		if err := askToSteer(ctx, user, interaction.TopicWrite, target); err != nil {
			return "", 0, err
		}
	}
	folder, err := g.openFolder(t.folder)
	if err != nil {
		return "", 0, concerning("save_dir", err)
	}
	defer folder.Close()
	staged, err := Stage(folder, charged, 0o666)
	if err != nil {
		return "", 0, err
	}
	defer staged.Discard()
	if err := t.check(); err != nil {
		return "", 0, err
	}
	name, err = commitAsNew(folder, staged, name)
	return name, staged.Size, err
}

// commitAsNew claims a free name by creating it, which also works where there are no hard links.
func commitAsNew(folder *os.Root, staged *Staged, wish string) (string, error) {
	for n := range maxNameClashes {
		name := numbered(wish, n)
		claim, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", plainly(err)
		}
		_ = claim.Close()
		if err = staged.Commit(name); err != nil {
			_ = folder.Remove(name)
		}
		return name, err
	}
	return "", refuse(plugin.CodeConflict, "The folder already has %d files of that name.", maxNameClashes)
}

type chargedReader struct {
	io.Reader
	ticket *SaveTicket
	size   int64
}

func (r *chargedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.size += int64(n); r.ticket.bytes.Add(int64(n)) > maxSaveBytes {
		return 0, errSaveTicketUsed
	}
	return n, err
}
