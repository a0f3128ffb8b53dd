package files

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"plughost/domain/interaction"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// root finds a folder that may be a root.
func (g *guard) root(path string) (place, error) {
	folder, err := g.locateFolder(path)
	if err == nil && g.holdsHome(folder) {
		err = refusal("The home directory and the folders above it cannot be a working directory.")
	}
	return folder, err
}

// Root returns the real path of a folder that may be a root.
func (s *Service) Root(user plugin.UserID, path string) (string, error) {
	folder, err := s.guardFor(user).root(path)
	if errors.Is(err, errMember) {
		return "", err
	}
	return folder.path, recode(plugin.CodeInvalidRequest, concerning(path, err))
}

// ApproveRoot lets agents work in and below a folder.
func (s *Service) ApproveRoot(ctx context.Context, user plugin.UserID, path string) error {
	root, err := s.Root(user, path)
	if err != nil {
		return err
	}
	return s.approveRoot(ctx, user, place{path: root})
}

func (s *Service) approveRoot(ctx context.Context, user plugin.UserID, folder place) error {
	return s.Grants.Allow(ctx, "", permission.Right{User: user, Kind: permission.GrantRoot, Subject: folder.path})
}

// covers reports whether a path comes with a folder. What a dir leaves out, such as .git, does not.
func covers(folder, path string) bool {
	relative, _ := filepath.Rel(folder, path)
	return Within(folder, path) && !slices.ContainsFunc(foldedNames(relative), leftOut)
}

// stillMayWorkIn fails if the root was revoked.
func (s *Service) stillMayWorkIn(session permission.Session, workdir place) error {
	if !s.mayWorkIn(session, workdir) {
		return refusal("The working directory is no longer approved.")
	}
	return nil
}

// mayWorkIn reports whether the session can use its working directory without asking.
func (s *Service) mayWorkIn(session permission.Session, workdir place) bool {
	return session.ByOwner || s.hasFullAccess(session) ||
		slices.ContainsFunc(s.Grants.Subjects(session.User, "", permission.GrantRoot), func(root string) bool { return covers(root, workdir.path) })
}

func (s *Service) requireRoot(ctx context.Context, session permission.Session, workdir place, user interaction.Audience) error {
	if s.mayWorkIn(session, workdir) {
		return nil
	}
	_, err := ask(ctx, user, "The working directory", interaction.Question{
		Topic: interaction.TopicRoot, Subjects: []string{workdir.path}, Timeout: patience,
		Settled: func() bool { return s.mayWorkIn(session, workdir) },
		Accept: func(ctx context.Context, _ interaction.Answer) error {
			return s.approveRoot(ctx, session.User, workdir)
		},
	})
	return err
}

// declinedRoot is held by a session whose user did not approve its root when that was optional.
const declinedRoot permission.GrantKind = "declined_root"

// OfferRoot asks about the session's root on behalf of a plugin that can also work without it, so a
// no is not an error, and is not asked for again in that session. It reports whether it asked.
func (s *Service) OfferRoot(ctx context.Context, session permission.Session, user interaction.Audience) (asked bool, err error) {
	declined := permission.Right{User: session.User, Kind: declinedRoot}
	workdir, unusable := s.guardFor(session.User).root(session.Workdir)
	if unusable != nil || !user.Present || s.mayWorkIn(session, workdir) || s.Grants.Has(declined, &session) {
		return false, nil
	}
	err = s.requireRoot(ctx, session, workdir, user)
	if _, refused := errors.AsType[refusedError](err); refused {
		s.Grants.AllowForSession(&session, declined)
		return true, nil
	}
	return true, err
}

// Workspace returns the real path of the session's working directory if the session may use it, and otherwise "".
func (s *Service) Workspace(session permission.Session) string {
	if session.Workdir == "" {
		return ""
	}
	workdir, err := s.guardFor(session.User).root(session.Workdir)
	if err != nil || !s.mayWorkIn(session, workdir) {
		return ""
	}
	return workdir.path
}

type sessionContext struct {
	SessionID string  `json:"session_id"`
	Workdir   *string `json:"workdir"`
	Local     bool    `json:"workdir_is_local"`
	ReadOnly  bool    `json:"workdir_is_read_only"`
}

// SessionContext is what a plugin that declares it is told of its call's session. Plugins act on a
// local working directory, so one that the agent merely names is not reported as local.
func (s *Service) SessionContext(session permission.Session) any {
	told := sessionContext{SessionID: session.ID, ReadOnly: true}
	// A member's is on their own machine, and native code must not take it for one of the server's.
	if session.Workdir == "" || !s.Authority.IsAdmin(session.User) {
		return told
	}
	told.Workdir = &session.Workdir
	if workdir, err := s.guardFor(session.User).root(session.Workdir); err == nil && s.mayWorkIn(session, workdir) {
		told.Workdir, told.Local = &workdir.path, true
		told.ReadOnly = session.Mode == permission.ModePlan || workdir.info.Mode()&0o222 == 0
	}
	return told
}
