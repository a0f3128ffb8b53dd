package search

import (
	"sync"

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
