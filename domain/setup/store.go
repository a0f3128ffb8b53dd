package setup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/plugin"
)

// Repository stores scopes' state, credentials sealed. Each write is one transaction with its
// audit entry, returns the new revision, and fails with GHOST_NOT_FOUND once the installation is gone.
type Repository interface {
	State(ctx context.Context, scope Scope) (*State, error)
	// UpdateCredential runs edit on the stored value. An error from edit changes nothing.
	UpdateCredential(ctx context.Context, scope Scope, key string, edit func(*Saved) error, audit plugin.AuditEntry) (Saved, int64, error)
	// UpdateKV stores what edit returns. Other nodes announce the write for that reason, or not at all if it is empty.
	UpdateKV(ctx context.Context, scope Scope, reason event.Reason, edit KVEdit, audit plugin.AuditEntry) (jsontext.Value, int64, error)
	// Revisions lists every scope that has been written.
	Revisions(ctx context.Context) ([]StoredRevision, error)
	// CredentialHolders lists the users who have saved something under a key.
	CredentialHolders(ctx context.Context, installation, key string) ([]plugin.UserID, error)
	// HasRoom is false if a write would now meet a full disk.
	HasRoom() bool
}

// KVEdit returns a scope's next settings object. stored reads the present one, which is nil if there is none.
type KVEdit func(stored func() (jsontext.Value, error)) (jsontext.Value, error)

// Plugins finds an installed plugin as it now is, or fails with GHOST_NOT_FOUND.
type Plugins interface {
	Get(id string) (*plugin.Plugin, error)
}

// Models is the host's own authority on its model providers. It answers from memory.
type Models interface {
	// Readiness judges the kinds together, and returns the host's change counter as of the user's last change to a provider.
	Readiness(user plugin.UserID, kinds []plugin.ModelKind) (plugin.ItemState, int64)
}

// errUnchanged, from an edit, skips the write and its change event.
var errUnchanged = errors.New("nothing to change")

// Store is the only writer of saved state. It reads from memory, and announces each write after its commit.
type Store struct {
	// Machine is set before the first use.
	Machine Machine
	// IsAdmin is set, before the first use, only on a team's host.
	IsAdmin func(plugin.UserID) bool

	repo    Repository
	plugins Plugins
	models  Models
	changes *event.Changes
	link    cluster.Link // nil on a personal install
	entries sync.Map     // of entryKey to *entry
}

type entryKey struct {
	user         plugin.UserID
	installation string
}

type entry struct {
	pluginID string
	writing  sync.Mutex
	// doubtful is set while the revision may hide a write of another node's that has not been announced here.
	doubtful atomic.Bool
	state    atomic.Pointer[State]
	verdict  atomic.Pointer[verdict]
	overlay  atomic.Pointer[overlay]
	traded   sync.Map // of credential key to traded
}

// NewStore returns a store that reads each scope on first use.
func NewStore(repo Repository, plugins Plugins, models Models, changes *event.Changes) *Store {
	s := &Store{repo: repo, plugins: plugins, models: models, changes: changes}
	changes.Subscribe(s.forgetRemoved)
	return s
}

func (s *Store) forgetRemoved(change event.Change) {
	if !removes(change) {
		return
	}
	s.entries.Range(func(key, e any) bool {
		if removed(change, key.(entryKey).user, e.(*entry).pluginID) {
			s.entries.Delete(key)
		}
		return true
	})
}

func removes(change event.Change) bool {
	return change.Reason == event.Uninstall || change.Reason == event.MemberRemoved
}

// removed reports whether the change ends all that the user has of the plugin.
func removed(change event.Change, user plugin.UserID, pluginID string) bool {
	return (change.Reason == event.Uninstall && change.PluginID == pluginID) || (change.Reason == event.MemberRemoved && change.User == user)
}

func (s *Store) entry(ctx context.Context, scope Scope) (*entry, error) {
	key := entryKey{scope.User, scope.Plugin.Installation}
	found, ok := s.entries.Load(key)
	if !ok {
		found, _ = s.entries.LoadOrStore(key, &entry{pluginID: scope.Plugin.ID})
	}
	e := found.(*entry)
	if e.state.Load() != nil {
		return e, nil
	}
	e.writing.Lock()
	defer e.writing.Unlock()
	if e.state.Load() == nil {
		state, err := s.repo.State(ctx, scope)
		if err != nil {
			return nil, fmt.Errorf("read the saved state of %s: %w", scope.Plugin.ID, err)
		}
		e.state.Store(state)
	}
	return e, nil
}

func (s *Store) state(ctx context.Context, scope Scope) (*State, error) {
	e, err := s.entry(ctx, scope)
	if err != nil {
		return nil, err
	}
	return s.inForce(ctx, scope, e)
}

// write runs commit on a copy of the state, and makes that copy current if it succeeds. An empty reason announces nothing.
func (s *Store) write(ctx context.Context, scope Scope, reason event.Reason, commit func(context.Context, *State) error) error {
	// A caller that hangs up mid-commit must not leave memory behind the database.
	ctx = context.WithoutCancel(ctx)
	e, err := s.entry(ctx, scope)
	if err != nil {
		return err
	}
	e.writing.Lock()
	next := *e.state.Load()
	if err = commit(ctx, &next); err == nil {
		e.state.Store(&next)
	}
	e.doubtful.Store(true)
	e.writing.Unlock()
	switch {
	case errors.Is(err, errUnchanged):
		return nil
	case err == nil:
		s.announce(scope, reason)
	case mayPass(err) && s.link != nil:
		// A commit whose answer was lost has happened all the same, and no node hears of its own.
		_ = s.reread(ctx, scope)
	}
	return err
}

func (s *Store) announce(scope Scope, reason event.Reason) {
	if reason != "" {
		s.changes.Publish(event.Change{Reason: reason, User: scope.User, PluginID: scope.Plugin.ID})
	}
}

// update edits the credential of that key and kind.
func (s *Store) update(ctx context.Context, scope Scope, kind plugin.CredentialKind, key, action string,
	edit func(*plugin.Credential, *Saved) error,
) error {
	c, err := scope.declared(key, kind)
	if err != nil {
		return err
	}
	if err := s.mayChange(ctx, scope, c); err != nil {
		return err
	}
	return s.commit(ctx, scope, key, action, func(saved *Saved) error { return edit(c, saved) })
}

func (s *Store) commit(ctx context.Context, scope Scope, key, action string, edit func(*Saved) error) error {
	audit := plugin.Audited(ctx, scope.User, action, scope.Plugin.ID, key)
	return s.write(ctx, scope, event.Setup, func(ctx context.Context, next *State) error {
		saved, revision, err := s.repo.UpdateCredential(ctx, scope, key, edit, audit)
		if err != nil {
			return err
		}
		credentials := map[string]Saved{}
		maps.Copy(credentials, next.Credentials)
		credentials[key] = saved
		next.Credentials, next.Revision = credentials, revision
		return nil
	})
}
