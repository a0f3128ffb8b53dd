package permission

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"plughost/domain/cluster"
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
	// Grants returns them oldest first.
	Grants(ctx context.Context, filter Filter) ([]Grant, error)
	// ChangeGrants is one transaction. Adding or removing a grant deletes every other of the same kind and subject.
	ChangeGrants(ctx context.Context, add, remove []Grant, audit []plugin.AuditEntry) error
}

// Grants answers from memory. Lasting grants are stored; a session's end with it, or when it is changed.
type Grants struct {
	repo    GrantRepository
	changes *event.Changes
	link    cluster.Link // nil on a personal install
	writing sync.Mutex

	mu      sync.RWMutex
	lasting map[plugin.UserID]shelves
	passing map[string]*sessionRights // by Session.Key
}

// shelves are one user's lasting grants, by subject.
type shelves map[shelf]map[string]Grant

type shelf struct {
	user         plugin.UserID
	installation string
	kind         GrantKind
}

type sessionRights struct {
	user      plugin.UserID
	sessionID string
	// Both say when a right was granted: here, or on another node, which tells only its digest.
	rights map[Right]time.Time
	heard  map[Hash]time.Time
}

func (r Right) shelf() shelf { return shelf{r.User, r.Installation, r.Kind} }

// LoadGrants reads the stored grants.
func LoadGrants(ctx context.Context, repo GrantRepository, changes *event.Changes) (*Grants, error) {
	stored, err := repo.Grants(ctx, Filter{})
	if err != nil {
		return nil, fmt.Errorf("load grants: %w", err)
	}
	g := &Grants{repo: repo, changes: changes, lasting: map[plugin.UserID]shelves{}, passing: map[string]*sessionRights{}}
	g.apply(stored, nil)
	changes.Subscribe(g.forget)
	return g, nil
}

// Has reports whether the right was granted for good or, if session is not nil, for that session.
func (g *Grants) Has(r Right, session *Session) bool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if g.lasting[r.User][r.shelf()][r.Subject].Right == r {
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
	if len(held.heard) > 0 {
		if elsewhere := held.heard[r.digest()]; elsewhere.After(since) {
			since, granted = elsewhere, true
		}
	}
	return granted && (session.ID != defaultSessionID(session.TokenID) || time.Since(since) < defaultSessionGrant)
}

// Subjects returns, sorted, the subjects of the lasting grants of one kind.
func (g *Grants) Subjects(user plugin.UserID, installation string, kind GrantKind) []string {
	g.mu.RLock()
	defer g.mu.RUnlock()
	held := g.lasting[user][shelf{user, installation, kind}]
	if len(held) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(held))
}

// AllowForSession grants rights until the session with that Key and id ends or is changed.
func (g *Grants) AllowForSession(session *Session, rights ...Right) {
	g.mu.Lock()
	held := g.rightsOf(session)
	for _, r := range rights {
		held.rights[r] = time.Now()
	}
	g.mu.Unlock()
	g.tellGranted(session, rights)
	g.changes.Publish(event.Change{Reason: event.Grants, User: session.User})
}

// rightsOf needs g.mu.
func (g *Grants) rightsOf(session *Session) *sessionRights {
	for key := range g.passing {
		if len(g.passing) < maxSessionsWithGrants {
			break
		}
		delete(g.passing, key)
	}
	if g.passing[session.Key()] == nil {
		g.passing[session.Key()] = &sessionRights{session.User, session.ID, map[Right]time.Time{}, map[Hash]time.Time{}}
	}
	return g.passing[session.Key()]
}

// Allow grants rights of one user for good. pluginID names their installation, or is empty.
func (g *Grants) Allow(ctx context.Context, pluginID string, rights ...Right) error {
	if len(rights) == 0 {
		return nil
	}
	return g.change(ctx, rights[0].User, pluginID, rights, func(held Grant) bool {
		return slices.ContainsFunc(rights, func(r Right) bool { return r.shelf() == held.shelf() && r.Subject == held.Subject })
	})
}

// Replace makes subjects the plugin's only grants of that kind.
func (g *Grants) Replace(ctx context.Context, user plugin.UserID, p *plugin.Plugin, kind GrantKind, subjects []string) error {
	var rights []Right
	for _, subject := range subjects {
		rights = append(rights, Right{User: user, Installation: p.Installation, Kind: kind, Subject: subject})
	}
	return g.change(ctx, user, p.ID, rights, func(held Grant) bool { return held.shelf() == shelf{user, p.Installation, kind} })
}

// Revoke takes a lasting grant back.
func (g *Grants) Revoke(ctx context.Context, user plugin.UserID, id string) error {
	if !slices.ContainsFunc(g.List(user), func(held Grant) bool { return held.ID == id }) {
		return plugin.Errorf(plugin.CodeNotFound, "There is no grant with that id.")
	}
	return g.change(ctx, user, "", nil, func(held Grant) bool { return held.ID == id })
}

// List returns the user's lasting grants, oldest first.
func (g *Grants) List(user plugin.UserID) []Grant {
	grants := g.matching(user, anyGrant)
	slices.SortFunc(grants, func(a, b Grant) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return grants
}

func anyGrant(Grant) bool { return true }

// matching looks among the user's grants or, for no user, among all.
func (g *Grants) matching(user plugin.UserID, match func(Grant) bool) (grants []Grant) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for _, owned := range ofUser(g.lasting, user) {
		for _, held := range owned {
			for _, grant := range held {
				if match(grant) {
					grants = append(grants, grant)
				}
			}
		}
	}
	return grants
}

func (g *Grants) change(ctx context.Context, user plugin.UserID, pluginID string, rights []Right, superseded func(Grant) bool) error {
	g.writing.Lock()
	remove := g.matching(user, superseded)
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
		g.changes.Publish(event.Change{Reason: event.Grants, User: user})
	}
	return err
}

func (g *Grants) apply(add, remove []Grant) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, grant := range remove {
		owned := g.lasting[grant.User]
		if delete(owned[grant.shelf()], grant.Subject); len(owned[grant.shelf()]) == 0 {
			delete(owned, grant.shelf())
		}
	}
	for _, grant := range add {
		if g.lasting[grant.User] == nil {
			g.lasting[grant.User] = shelves{}
		}
		owned := g.lasting[grant.User]
		if owned[grant.shelf()] == nil {
			owned[grant.shelf()] = map[string]Grant{}
		}
		owned[grant.shelf()][grant.Subject] = grant
	}
}

func (g *Grants) forget(change event.Change) {
	switch {
	case change.Reason == event.Uninstall:
		g.apply(nil, g.matching("", func(held Grant) bool { return held.PluginID == change.PluginID }))
	case change.Reason == event.MemberRemoved:
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.lasting, change.User)
		maps.DeleteFunc(g.passing, func(_ string, held *sessionRights) bool { return held.user == change.User })
	case change.Reason == event.Session && change.SessionID != "":
		g.mu.Lock()
		defer g.mu.Unlock()
		maps.DeleteFunc(g.passing, func(_ string, held *sessionRights) bool { return held.sessionID == change.SessionID })
	}
}
