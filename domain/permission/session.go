package permission

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// maxSessionsPerToken bounds a harness that never deletes its sessions: the oldest gives way.
const maxSessionsPerToken = 10_000

// Surface says what a call does when it needs the user.
type Surface string

// The surfaces.
const (
	SurfaceAuto        Surface = "auto"
	SurfaceInteractive Surface = "interactive"
	SurfaceHeadless    Surface = "headless"
	SurfaceIM          Surface = "im"
)

// Mode says whether tools may run at all.
type Mode string

// The modes.
const (
	ModeAgent Mode = "agent"
	ModePlan  Mode = "plan"
)

// Prompting says whether the user is asked for approval.
type Prompting string

// The ways of prompting.
const (
	Ask        Prompting = "ask"
	FullAccess Prompting = "auto"
)

// Session is one immutable view of a conversation's settings.
type Session struct {
	ID        string
	TokenID   string
	User      plugin.UserID
	Surface   Surface
	Workdir   string
	Mode      Mode
	Prompting Prompting
	// PlanLocked is set when an owner chose Plan mode.
	PlanLocked bool
	CreatedAt  time.Time
	// ByOwner is set by Resolve for a session of an owner token.
	ByOwner bool
}

// SessionUpdate holds the settings to change; a zero field is left alone.
type SessionUpdate struct {
	Surface   Surface
	Workdir   *string
	Mode      Mode
	Prompting Prompting
}

// Caller names a session without holding it, so that each look sees it as it then is.
type Caller struct {
	Token *Token
	// SessionID is empty for the token's default session.
	SessionID string
	// Channel narrows the default session to one connection, such as an MCP session.
	Channel string
}

var errNoSession = plugin.Errorf(plugin.CodeNotFound, "That session does not exist, has ended, or belongs to another token.")

func defaultSessionID(tokenID string) string { return "default-" + tokenID }

func newSession(t *Token, id string) *Session {
	s := &Session{ID: id, TokenID: t.ID, User: t.User, Surface: SurfaceAuto, Mode: ModeAgent, Prompting: Ask, CreatedAt: now()}
	if t.Ceiling.PlanOnly {
		s.Mode = ModePlan
	}
	return s
}

// Resolve returns the caller's session, unless it has ended or its token was revoked.
func (a *Authority) Resolve(c Caller) (Session, error) {
	select {
	case <-c.Token.revoked:
		return Session{}, errUnknownToken
	default:
	}
	if c.SessionID == "" || c.SessionID == c.Token.session.ID {
		s := *c.Token.session
		s.ID, s.ByOwner = cmp.Or(c.Channel, s.ID), c.Token.Role == Owner
		return s, nil
	}
	a.mu.RLock()
	defer a.mu.RUnlock()
	if s := a.sessions[c.SessionID]; s != nil && s.TokenID == c.Token.ID {
		resolved := *s
		resolved.ByOwner = c.Token.Role == Owner
		return resolved, nil
	}
	return Session{}, errNoSession
}

// Current returns a resolved session as it now is. A token's default session has no record, and never changes.
func (a *Authority) Current(session Session) Session {
	a.mu.RLock()
	defer a.mu.RUnlock()
	if stored := a.sessions[session.ID]; stored != nil && stored.TokenID == session.TokenID {
		session.Workdir, session.Mode, session.Prompting = stored.Workdir, stored.Mode, stored.Prompting
	}
	return session
}

// Waits reports whether the session's calls wait for the user, given whether someone is shown its cards.
func (s *Session) Waits(watched func(user plugin.UserID, sessionID string) bool) bool {
	return s.Surface == SurfaceInteractive || (s.Surface == SurfaceAuto && watched(s.User, s.ID))
}

// Key names the session across tokens; a client chooses the id of its MCP session itself.
func (s *Session) Key() string { return s.TokenID + "/" + s.ID }

func (t *Token) manages(s *Session) bool {
	return s.TokenID == t.ID || (t.Role == Owner && s.User == t.User)
}

// Session returns a session that the token manages: its own or, for an owner, any of the user's.
func (a *Authority) Session(by *Token, id string) (*Session, error) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	if s := a.sessions[id]; s != nil && by.manages(s) {
		return s, nil
	}
	return nil, errNoSession
}

// Sessions lists the sessions that the token manages, oldest first.
func (a *Authority) Sessions(by *Token) []*Session {
	a.mu.RLock()
	defer a.mu.RUnlock()
	var sessions []*Session
	for tokenID := range a.tokensOf[by.User] {
		for _, id := range a.sessionsOf[tokenID] {
			if s := a.sessions[id]; by.manages(s) {
				sessions = append(sessions, s)
			}
		}
	}
	slices.SortFunc(sessions, func(x, y *Session) int { return cmp.Or(x.CreatedAt.Compare(y.CreatedAt), cmp.Compare(x.ID, y.ID)) })
	return sessions
}

// CreateSession makes a session that the token owns.
func (a *Authority) CreateSession(ctx context.Context, by *Token, update SessionUpdate) (*Session, error) {
	s := newSession(by, newID("ses_"))
	if err := s.apply(update, by, by.Ceiling, a.IsAdmin(by.User)); err != nil {
		return nil, err
	}
	a.writing.Lock()
	defer a.writing.Unlock()
	if ids := a.sessionsOf[by.ID]; len(ids) >= maxSessionsPerToken {
		if err := a.deleteSession(ctx, a.sessions[ids[0]]); err != nil {
			return nil, err
		}
	}
	if err := a.repo.CreateSession(ctx, s); err != nil {
		return nil, err
	}
	a.keepSession(s)
	return s, nil
}

// UpdateSession changes a session within the ceiling of the token that owns it.
func (a *Authority) UpdateSession(ctx context.Context, by *Token, id string, update SessionUpdate) (*Session, error) {
	a.writing.Lock()
	defer a.writing.Unlock()
	current, err := a.Session(by, id)
	if err != nil {
		return nil, err
	}
	// From what is stored, since an owner may have set Plan mode on another node a moment ago.
	s, err := a.repo.UpdateSession(ctx, id, func(s *Session) error { return s.apply(update, by, a.ceilingOf(current), a.IsAdmin(by.User)) })
	if err != nil {
		return nil, err
	}
	if s == nil {
		return nil, errNoSession
	}
	a.keepSession(s)
	return s, nil
}

// DeleteSession ends a session and its waiting calls.
func (a *Authority) DeleteSession(ctx context.Context, by *Token, id string) error {
	a.writing.Lock()
	defer a.writing.Unlock()
	s, err := a.Session(by, id)
	if err != nil {
		return err
	}
	return a.deleteSession(ctx, s)
}

func (s *Session) apply(update SessionUpdate, by *Token, ceiling Ceiling, admin bool) error {
	switch {
	case update.Mode == ModeAgent && ceiling.PlanOnly:
		return plugin.Errorf(plugin.CodePermissionDenied, "The session's token is limited to Plan mode.")
	case update.Mode == ModeAgent && s.PlanLocked && by.Role != Owner:
		return plugin.Errorf(plugin.CodePermissionDenied, "An owner set Plan mode, so only an owner can lift it.")
	case update.Prompting == FullAccess && !ceiling.FullAccess:
		return plugin.Errorf(plugin.CodePermissionDenied, "The session's token does not allow Full Access.")
	// A member's only names a folder of their own machine, whatever its system.
	case update.Workdir != nil && *update.Workdir != "" && !filepath.IsAbs(*update.Workdir) && admin:
		return plugin.Errorf(plugin.CodeInvalidRequest, "workdir must be an absolute path.")
	}
	if update.Mode != "" && by.Role == Owner {
		s.PlanLocked = update.Mode == ModePlan
	}
	if update.Workdir != nil {
		if s.Workdir = *update.Workdir; s.Workdir != "" {
			s.Workdir = filepath.Clean(s.Workdir)
		}
	}
	s.Surface = cmp.Or(update.Surface, s.Surface)
	s.Mode = cmp.Or(update.Mode, s.Mode)
	s.Prompting = cmp.Or(update.Prompting, s.Prompting)
	return nil
}

// The methods below run under a.writing, which alone suffices for reading the maps.

func (a *Authority) ceilingOf(s *Session) Ceiling {
	if t := a.tokensOf[s.User][s.TokenID]; t != nil {
		return t.Ceiling
	}
	return Ceiling{PlanOnly: true}
}

func (a *Authority) keepSession(s *Session) {
	a.mu.Lock()
	a.remember(s)
	a.mu.Unlock()
	a.changes.Publish(event.Change{Reason: event.Session, User: s.User, SessionID: s.ID})
}

func (a *Authority) remember(s *Session) {
	if a.sessions[s.ID] == nil {
		a.sessionsOf[s.TokenID] = append(a.sessionsOf[s.TokenID], s.ID)
	}
	a.sessions[s.ID] = s
}

func (a *Authority) deleteSession(ctx context.Context, s *Session) error {
	if err := a.repo.DeleteSession(ctx, s.ID); err != nil {
		return err
	}
	a.forgetSession(s)
	return nil
}

func (a *Authority) forgetSession(s *Session) {
	a.mu.Lock()
	delete(a.sessions, s.ID)
	a.sessionsOf[s.TokenID] = slices.DeleteFunc(a.sessionsOf[s.TokenID], func(id string) bool { return id == s.ID })
	a.mu.Unlock()
	a.changes.Publish(event.Change{Reason: event.Session, User: s.User, SessionID: s.ID})
}
