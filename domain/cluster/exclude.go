package cluster

import (
	"context"
	"sync"
)

// Exclude waits until the caller alone holds the name: in the whole cluster or, where there is no link, by locking alone.
func Exclude(ctx context.Context, link Link, alone sync.Locker, name ...string) (release func(), err error) {
	if link == nil {
		alone.Lock()
		return alone.Unlock, nil
	}
	lock, err := link.Lock(ctx, name...)
	if err != nil {
		return nil, err
	}
	return lock.Release, nil
}
