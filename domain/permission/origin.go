package permission

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/plugin"
)

// maxOrigins is far above what one person runs, and keeps the check of each request a short scan.
const maxOrigins = 100

// AllowedOrigin lets the pages of one origin embed a user's cards. It does not change.
type AllowedOrigin struct {
	ID        string        `json:"id"`
	User      plugin.UserID `json:"-"`
	Origin    string        `json:"origin"`
	CreatedAt time.Time     `json:"createdAt"`

	removed chan struct{}
}

// Removed is closed once the origin is no longer allowed.
func (o *AllowedOrigin) Removed() <-chan struct{} { return o.removed }

// OriginRepository stores allowed origins. Each write is one transaction, with its audit entry.
type OriginRepository interface {
	// AllowedOrigins returns them oldest first.
	AllowedOrigins(ctx context.Context, filter Filter) ([]AllowedOrigin, error)
	AllowOrigin(ctx context.Context, o AllowedOrigin, audit plugin.AuditEntry) error
	RemoveOrigin(ctx context.Context, id string, audit plugin.AuditEntry) error
}

// Origins answers from memory, which committed writes keep current.
type Origins struct {
	repo         OriginRepository
	hub          *event.Hub
	isPluginHost func(host string) bool

	// writing orders writes, so that mu is never held across the database.
	writing sync.Mutex

	mu      sync.RWMutex
	allowed []AllowedOrigin
}

// LoadOrigins reads the stored origins. isPluginHost recognises the hosts of plugins' pages, which are never allowed.
func LoadOrigins(ctx context.Context, repo OriginRepository, hub *event.Hub, changes *event.Changes, isPluginHost func(string) bool) (*Origins, error) {
	o := &Origins{repo: repo, hub: hub, isPluginHost: isPluginHost}
	changes.Subscribe(func(change event.Change) {
		if change.Reason == event.MemberRemoved {
			o.writing.Lock()
			defer o.writing.Unlock()
			o.replace(change.User, nil)
		}
	})
	return o, o.reload(ctx, cluster.Write{})
}

// Join keeps the origins as other nodes leave them.
func (o *Origins) Join(link cluster.Link) { link.FollowAhead("allowed_origins", o.reload) }

func (o *Origins) reload(ctx context.Context, write cluster.Write) error {
	o.writing.Lock()
	defer o.writing.Unlock()
	stored, err := o.repo.AllowedOrigins(ctx, Filter{User: write.User})
	if err != nil {
		return fmt.Errorf("load allowed origins: %w", err)
	}
	o.replace(write.User, slices.DeleteFunc(stored, func(entry AllowedOrigin) bool {
		// The pages domain may have changed since this was stored.
		_, err := canonicalOrigin(entry.Origin, o.isPluginHost)
		return err != nil
	}))
	return nil
}

// replace makes these the user's origins or, for no user, everyone's. It needs o.writing.
func (o *Origins) replace(user plugin.UserID, stored []AllowedOrigin) {
	var allowed []AllowedOrigin
	gone, changed := map[string]AllowedOrigin{}, map[plugin.UserID]bool{}
	for _, entry := range o.allowed {
		if user == "" || entry.User == user {
			gone[entry.ID] = entry
		} else {
			allowed = append(allowed, entry)
		}
	}
	for _, entry := range stored {
		if entry.removed = gone[entry.ID].removed; entry.removed == nil {
			entry.removed, changed[entry.User] = make(chan struct{}), true
		}
		delete(gone, entry.ID)
		allowed = append(allowed, entry)
	}
	o.mu.Lock()
	o.allowed = allowed
	o.mu.Unlock()
	for _, entry := range gone {
		close(entry.removed)
		changed[entry.User] = true
	}
	for user := range changed {
		o.hub.PublishHere(user, "embedding.changed", struct{}{})
	}
}

// List returns the user's origins, oldest first.
func (o *Origins) List(user plugin.UserID) []AllowedOrigin {
	o.mu.RLock()
	defer o.mu.RUnlock()
	return slices.DeleteFunc(slices.Clone(o.allowed), func(entry AllowedOrigin) bool { return entry.User != user })
}

// Find returns the user's entry for an origin as a browser sends it.
func (o *Origins) Find(user plugin.UserID, origin string) (AllowedOrigin, bool) {
	return o.find(func(entry AllowedOrigin) bool { return entry.User == user && entry.Origin == origin })
}

// AllowedByAnyone is for a request that names no user, such as a preflight.
func (o *Origins) AllowedByAnyone(origin string) bool {
	_, found := o.find(func(entry AllowedOrigin) bool { return entry.Origin == origin })
	return found
}

func (o *Origins) find(matches func(AllowedOrigin) bool) (AllowedOrigin, bool) {
	o.mu.RLock()
	defer o.mu.RUnlock()
	if i := slices.IndexFunc(o.allowed, matches); i >= 0 {
		return o.allowed[i], true
	}
	return AllowedOrigin{}, false
}

// Allow adds an origin, or returns the entry that it already has.
func (o *Origins) Allow(ctx context.Context, user plugin.UserID, typed string) (AllowedOrigin, error) {
	origin, err := canonicalOrigin(typed, o.isPluginHost)
	if err != nil {
		return AllowedOrigin{}, err
	}
	o.writing.Lock()
	defer o.writing.Unlock()
	if entry, found := o.Find(user, origin); found {
		return entry, nil
	}
	if len(o.List(user)) >= maxOrigins {
		return AllowedOrigin{}, plugin.Errorf(plugin.CodeConflict, "At most %d origins can be allowed. Remove one first.", maxOrigins)
	}
	entry := AllowedOrigin{ID: newID("org_"), User: user, Origin: origin, CreatedAt: now()}
	if err := o.repo.AllowOrigin(ctx, entry, plugin.Audited(ctx, user, "origin.allow", "", origin)); err != nil {
		return AllowedOrigin{}, err
	}
	o.replace(user, append(o.List(user), entry))
	return entry, nil
}

// Remove shuts an origin out again.
func (o *Origins) Remove(ctx context.Context, user plugin.UserID, id string) error {
	o.writing.Lock()
	defer o.writing.Unlock()
	named := func(entry AllowedOrigin) bool { return entry.User == user && entry.ID == id }
	entry, found := o.find(named)
	if !found {
		return plugin.Errorf(plugin.CodeNotFound, "There is no allowed origin with that id.")
	}
	if err := o.repo.RemoveOrigin(ctx, id, plugin.Audited(ctx, user, "origin.remove", "", entry.Origin)); err != nil {
		return err
	}
	o.replace(user, slices.DeleteFunc(o.List(user), named))
	return nil
}
