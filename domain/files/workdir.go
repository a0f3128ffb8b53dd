package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"plughost/domain/interaction"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// WriteInWorkdir writes a file, or replaces it, below the working directory of a running call's session.
func (s *Service) WriteInWorkdir(ctx context.Context, session permission.Session, p *plugin.Plugin, relative string, content io.Reader, user interaction.Audience) error {
	if err := cmp.Or(s.mayWrite(session), CheckPath(relative)); err != nil {
		return err
	}
	if session.Workdir == "" {
		return refusal("The session has no working directory.")
	}
	g := s.guardFor(session.User)
	workdir, err := g.root(session.Workdir)
	if err != nil {
		return concerning("workdir", err)
	}
	named := filepath.Join(workdir.path, filepath.FromSlash(relative))
	target := resolveExisting(named)
	switch {
	case g.forbidsPath(named) || g.forbidsPath(target):
		return errProtected
	case !Within(workdir.path, target) || target == workdir.path:
		return refusal("A link leads that path out of the working directory.")
	}

	if err := s.requireRoot(ctx, session, workdir, user); err != nil {
		return err
	}
	if steers(named) || steers(target) || steersByLink(target, filepath.Dir(named)) {
		err = askToSteer(ctx, user, interaction.TopicWrite, target)
	} else {
		err = s.requireWrite(ctx, session, HolderOf(session.User, p), filepath.Dir(target), user)
	}
	if err = cmp.Or(err, s.mayWrite(session), s.stillHolds(session), s.stillMayWorkIn(session, workdir)); err != nil {
		return err
	}
	return g.replace(target, content)
}

// resolveExisting resolves the links in as much of a path as exists.
func resolveExisting(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return cmp.Or(resolved, path)
	}
	return filepath.Join(resolveExisting(filepath.Dir(path)), filepath.Base(path))
}

// askToSteer asks every time, under Full Access too.
func askToSteer(ctx context.Context, user interaction.Audience, topic interaction.Topic, target string) error {
	return askOnce(ctx, user, "Writing to git's or an agent's configuration", topic, target)
}

// askOnce asks about something dangerous, with no way to allow more of it.
func askOnce(ctx context.Context, user interaction.Audience, what string, topic interaction.Topic, target string) error {
	_, err := ask(ctx, user, what, interaction.Question{
		Topic: topic, Subjects: []string{target}, Danger: true,
		Choices: []interaction.Choice{interaction.Once, interaction.Deny},
	})
	return err
}

func (s *Service) requireWrite(ctx context.Context, session permission.Session, holder Holder, folder string, user interaction.Audience) error {
	right := holder.right(grantWrite, folder)
	settled := func() bool { return s.hasFullAccess(session) || s.Grants.Has(right, &session) }
	if settled() {
		return nil
	}
	_, err := ask(ctx, user, "Writing in the working directory", interaction.Question{
		Topic: interaction.TopicWrite, Subjects: []string{folder}, Settled: settled,
		Accept: func(context.Context, interaction.Answer) error {
			s.Grants.AllowForSession(&session, right)
			return nil
		},
	})
	return err
}

// replace writes a file at a path that holds no link. A file that was there keeps its mode.
func (g *guard) replace(target string, content io.Reader) error {
	folder, err := g.enter(filepath.Dir(target), true)
	if err != nil {
		return err
	}
	defer folder.Close()
	name, mode := filepath.Base(target), os.FileMode(0o666)
	old, err := folder.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return plainly(err)
	case g.forbids(place{target, old}):
		return errProtected
	case !old.Mode().IsRegular():
		return invalid("A folder, a link or a device has that path.")
	case old.Mode()&0o222 == 0:
		return refusal("The file is read-only.")
	default:
		mode = old.Mode().Perm()
	}
	staged, err := Stage(folder, content, mode)
	if err != nil {
		return err
	}
	defer staged.Discard()
	if old != nil {
		// The umask has narrowed the mode that the file was created with.
		if err := folder.Chmod(staged.name, mode); err != nil {
			return plainly(err)
		}
	}
	return staged.Commit(name)
}
