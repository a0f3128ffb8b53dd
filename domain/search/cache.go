package search

import (
	"slices"
	"sync"
	"sync/atomic"

	"plughost/domain/plugin"
)

// Cache keeps, for each user, what was built from one version of its source. The zero value is ready.
type Cache[T any] struct {
	mu     sync.Mutex
	byUser map[plugin.UserID]versioned[T]
}

type versioned[T any] struct {
	version uint64
	value   T
}

// Get returns the user's value, built anew if it is older than version. Versions only rise, and one is read before its source.
func (c *Cache[T]) Get(user plugin.UserID, version uint64, build func() (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept, has := c.byUser[user]; has && kept.version >= version {
		return kept.value, nil
	}
	value, err := build()
	if err == nil {
		if c.byUser == nil {
			c.byUser = map[plugin.UserID]versioned[T]{}
		}
		c.byUser[user] = versioned[T]{version, value}
	}
	return value, err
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
