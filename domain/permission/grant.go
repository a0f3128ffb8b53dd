package permission

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// maxSessionsWithGrants bounds sessions that never end. Forgetting one only means asking again.
const maxSessionsWithGrants = 10_000

// defaultSessionGrant ends the grants of a token's default session, which itself never ends.
const defaultSessionGrant = time.Hour

// GrantKind says what a grant's subject is.
type GrantKind string

// The kinds that last. A session may hold grants of any kind.
const (
	GrantTool       GrantKind = "tool"
	GrantRoot       GrantKind = "root"
	GrantAttachment GrantKind = "attachment"
	GrantHost       GrantKind = "host"
	// GrantDisabledIn is the one refusal among them: the plugin is off in and below that folder.
	GrantDisabledIn GrantKind = "disabled_in"
)

// Right is something that a user has decided.
type Right struct {
	User plugin.UserID
	// Installation is empty for a right that concerns no one plugin.
	Installation string
	Kind         GrantKind
	Subject      string
	// Fingerprint, if set, makes the right lapse when what was approved changes.
	Fingerprint string
}

// Grant is a lasting Right.
type Grant struct {
	Right
	ID        string
	PluginID  string
	CreatedAt time.Time
}

// GrantRepository stores lasting grants. They go with their installation.
type GrantRepository interface {
	Grants(ctx context.Context) ([]Grant, error)
	// ChangeGrants is one transaction.
	ChangeGrants(ctx context.Context, add, remove []Grant, audit []plugin.AuditEntry) error
}

// Grants answers from memory. Lasting grants are stored; a session's end with it, or when it is changed.
type Grants struct {
	repo    GrantRepository
	changes *event.Changes
	writing sync.Mutex

	mu      sync.RWMutex
	lasting map[shelf]map[string]Grant // by subject
	passing map[string]*sessionRights  // by Session.Key
}

type shelf struct {
	user         plugin.UserID
	installation string
	kind         GrantKind
}

type sessionRights struct {
	sessionID string
	rights    map[Right]time.Time // when each was granted
}

func (r Right) shelf() shelf { return shelf{r.User, r.Installation, r.Kind} }

// LoadGrants reads the stored grants.
func LoadGrants(ctx context.Context, repo GrantRepository, changes *event.Changes) (*Grants, error) {
	stored, err := repo.Grants(ctx)
	if err != nil {
		return nil, fmt.Errorf("load grants: %w", err)
	}
	g := &Grants{repo: repo, changes: changes, lasting: map[shelf]map[string]Grant{}, passing: map[string]*sessionRights{}}
	g.apply(stored, nil)
	changes.Subscribe(g.forget)
	return g, nil
}

// Has reports whether the right was granted for good or, if session is not nil, for that session.
func (g *Grants) Has(r Right, session *Session) bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if g.lasting[r.shelf()][r.Subject].Right == r {
		return true
	}
	if session == nil {
		return false
	}
	held := g.passing[session.Key()]
	if held == nil {
		return false
	}
	since, granted := held.rights[r]
	return granted && (session.ID != defaultSessionID(session.TokenID) || time.Since(since) < defaultSessionGrant)
}

// Subjects returns, sorted, the subjects of the lasting grants of one kind.
func (g *Grants) Subjects(user plugin.UserID, installation string, kind GrantKind) []string {
	g.mu.RLock()
	defer g.mu.RUnlock()
	held := g.lasting[shelf{user, installation, kind}]
	if len(held) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(held))
}

// AllowForSession grants rights until the session with that Key and id ends or is changed.
func (g *Grants) AllowForSession(session *Session, rights ...Right) {
	g.mu.Lock()
	for key := range g.passing {
		if len(g.passing) < maxSessionsWithGrants {
			break
		}
		delete(g.passing, key)
	}
	if g.passing[session.Key()] == nil {
		g.passing[session.Key()] = &sessionRights{session.ID, map[Right]time.Time{}}
	}
	for _, r := range rights {
		g.passing[session.Key()].rights[r] = time.Now()
	}
	g.mu.Unlock()
	g.changes.Publish(event.Change{Reason: event.Grants, User: session.User})
}

// Allow grants rights of one user for good. pluginID names their installation, or is empty.
func (g *Grants) Allow(ctx context.Context, pluginID string, rights ...Right) error {
	return g.change(ctx, pluginID, rights, func(held Grant) bool {
		return slices.ContainsFunc(rights, func(r Right) bool { return r.shelf() == held.shelf() && r.Subject == held.Subject })
	})
}

// Replace makes subjects the plugin's only grants of that kind.
func (g *Grants) Replace(ctx context.Context, user plugin.UserID, p *plugin.Plugin, kind GrantKind, subjects []string) error {
	var rights []Right
	for _, subject := range subjects {
		rights = append(rights, Right{User: user, Installation: p.Installation, Kind: kind, Subject: subject})
	}
	return g.change(ctx, p.ID, rights, func(held Grant) bool { return held.shelf() == shelf{user, p.Installation, kind} })
}

// Revoke takes a lasting grant back.
func (g *Grants) Revoke(ctx context.Context, user plugin.UserID, id string) error {
	if !slices.ContainsFunc(g.List(user), func(held Grant) bool { return held.ID == id }) {
		return plugin.Errorf(plugin.CodeNotFound, "There is no grant with that id.")
	}
	return g.change(ctx, "", nil, func(held Grant) bool { return held.ID == id })
}

// List returns the user's lasting grants, oldest first.
func (g *Grants) List(user plugin.UserID) []Grant {
	grants := g.matching(func(held Grant) bool { return held.User == user })
	slices.SortFunc(grants, func(a, b Grant) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return grants
}

func (g *Grants) matching(match func(Grant) bool) (grants []Grant) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for _, held := range g.lasting {
		for _, grant := range held {
			if match(grant) {
				grants = append(grants, grant)
			}
		}
	}
	return grants
}

func (g *Grants) change(ctx context.Context, pluginID string, rights []Right, superseded func(Grant) bool) error {
	g.writing.Lock()
	remove := g.matching(superseded)
	var add []Grant
	var audit []plugin.AuditEntry
	for _, held := range remove {
		audit = append(audit, plugin.Audited(ctx, held.User, "revoke."+string(held.Kind), held.PluginID, held.Subject))
	}
	for i, r := range rights {
		if slices.Index(rights, r) == i {
			add = append(add, Grant{Right: r, ID: newID("grant_"), PluginID: pluginID, CreatedAt: now()})
			audit = append(audit, plugin.Audited(ctx, r.User, "grant."+string(r.Kind), pluginID, r.Subject))
		}
	}
	if len(audit) == 0 {
		g.writing.Unlock()
		return nil
	}
	err := g.repo.ChangeGrants(ctx, add, remove, audit)
	if err == nil {
		g.apply(add, remove)
	}
	g.writing.Unlock()
	if err == nil {
		g.changes.Publish(event.Change{Reason: event.Grants, User: audit[0].User})
	}
	return err
}

func (g *Grants) apply(add, remove []Grant) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, grant := range remove {
		delete(g.lasting[grant.shelf()], grant.Subject)
	}
	for _, grant := range add {
		if g.lasting[grant.shelf()] == nil {
			g.lasting[grant.shelf()] = map[string]Grant{}
		}
		g.lasting[grant.shelf()][grant.Subject] = grant
	}
}

func (g *Grants) forget(change event.Change) {
	switch {
	case change.Reason == event.Uninstall:
		g.apply(nil, g.matching(func(held Grant) bool { return held.PluginID == change.PluginID }))
	case change.Reason == event.Session && change.SessionID != "":
		g.mu.Lock()
		defer g.mu.Unlock()
		maps.DeleteFunc(g.passing, func(_ string, held *sessionRights) bool { return held.sessionID == change.SessionID })
	}
}
