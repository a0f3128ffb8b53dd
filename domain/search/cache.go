package search

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"plughost/domain/plugin"
)

// idleAfter outlasts a pause in someone's work. A value goes between once and twice that after its last use.
const idleAfter = 10 * time.Minute

// Cache keeps, for each user who is at work, what was built from one version of its source.
// One user's build holds up no other's. The zero value is ready.
type Cache[T any] struct {
	mu     sync.Mutex
	byUser map[plugin.UserID]*versioned[T]
	// sweeping is set while a sweep is due, which it never is for a lone user.
	sweeping bool
}

type versioned[T any] struct {
	// used is under Cache.mu.
	used bool

	mu      sync.Mutex
	built   bool
	version uint64
	value   T
}

// Get returns the user's value, built anew if it is older than version. Versions only rise, and one is read before its source.
func (c *Cache[T]) Get(user plugin.UserID, version uint64, build func() (T, error)) (T, error) {
	kept := c.use(user)
	kept.mu.Lock()
	defer kept.mu.Unlock()
	if kept.built && kept.version >= version {
		return kept.value, nil
	}
	value, err := build()
	if err == nil {
		kept.built, kept.version, kept.value = true, version, value
	}
	return value, err
}

func (c *Cache[T]) use(user plugin.UserID) *versioned[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := c.byUser[user]
	if kept == nil {
		if c.byUser == nil {
			c.byUser = map[plugin.UserID]*versioned[T]{}
		}
		kept = &versioned[T]{}
		c.byUser[user] = kept
		c.sweepLater()
	}
	kept.used = true
	return kept
}

// sweepLater runs under c.mu.
func (c *Cache[T]) sweepLater() {
	if c.sweeping || len(c.byUser) < 2 {
		return
	}
	c.sweeping = true
	time.AfterFunc(idleAfter, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		maps.DeleteFunc(c.byUser, func(_ plugin.UserID, kept *versioned[T]) bool { return !kept.used })
		for _, kept := range c.byUser {
			kept.used = false
		}
		c.sweeping = false
		c.sweepLater()
	})
}

// Forget drops the user's value, or everyone's for an empty user. A build that is under way is not kept.
func (c *Cache[T]) Forget(user plugin.UserID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if delete(c.byUser, user); user == "" {
		clear(c.byUser)
	}
}

// Indexer makes the index of a list that is often asked for unchanged: most changes to plugins leave its texts alone.
// The zero value is ready.
type Indexer struct {
	last atomic.Pointer[indexed]
}

type indexed struct {
	entries []Entry
	index   *Index
}

// Index is NewIndex, for entries that are not edited afterwards.
func (x *Indexer) Index(entries []Entry) *Index {
	if last := x.last.Load(); last != nil && slices.EqualFunc(last.entries, entries, Entry.equal) {
		return last.index
	}
	index := NewIndex(entries)
	x.last.Store(&indexed{entries, index})
	return index
}

func (e Entry) equal(other Entry) bool {
	return e.Title == other.Title && e.Description == other.Description && e.ID == other.ID &&
		slices.Equal(e.OtherTitles, other.OtherTitles) && slices.Equal(e.OtherDescriptions, other.OtherDescriptions) &&
		slices.Equal(e.Keywords, other.Keywords) && slices.Equal(e.Context, other.Context)
}
