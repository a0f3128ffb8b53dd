package registry

import (
	"context"
	"errors"
	"sync"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

const (
	// fetchTimeout allows for the largest package from a distant database.
	fetchTimeout = 2 * time.Minute
	// spreadTimeout is how long an install waits for the other nodes to fetch its package.
	spreadTimeout = 20 * time.Second
	// briefly is how long a package is waited for where other changes would wait too.
	briefly = 300 * time.Millisecond
)

// SharedPackages holds what any node has Put.
type SharedPackages interface {
	// Fetch makes the package one of this node's Packages, unless it is.
	Fetch(ctx context.Context, digest string) error
}

// ErrPackageLost is from a Fetch that no later one will better, until the package is Put again.
var ErrPackageLost = errors.New("the package is missing from the database, or damaged there")

// fetchPackage asks a node to fetch the package with that digest.
const fetchPackage = cluster.Question[string, bool]("package.fetch")

var (
	errOnItsWay  = errors.New("the package is still on its way from the database")
	errUnfetched = errors.New("the package could not be fetched from the database")
)

// fetch is a package on its way to this node. err is set before done is closed.
type fetch struct {
	began     time.Time
	done      chan struct{}
	err       error
	outwaited sync.Once
}

func (n *node) fetch(digest string) *fetch {
	n.mu.Lock()
	defer n.mu.Unlock()
	if f := n.fetches[digest]; f != nil {
		return f
	}
	f := &fetch{began: time.Now(), done: make(chan struct{})}
	n.fetches[digest] = f
	begun := n.spawnLocked(func() {
		defer close(f.done)
		ctx, cancel := context.WithTimeout(n.life, fetchTimeout)
		defer cancel()
		if err := n.shared.Fetch(ctx, digest); err != nil {
			n.Log.Warn("could not fetch a package", "digest", digest, "error", err)
			// A lost package shows as damaged files, which says how to mend it.
			if !errors.Is(err, ErrPackageLost) {
				f.err = errUnfetched
			}
		}
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.fetches, digest)
	})
	if !begun {
		close(f.done) // A node that is stopping makes do with what it has.
	}
	return f
}

// awaitPackage waits until the package is here, or has been on its way for as long as patience. A personal install has them all.
func (n *node) awaitPackage(digest string, patience time.Duration) error {
	if n == nil {
		return nil
	}
	f := n.fetch(digest)
	select {
	case <-f.done:
		return f.err
	case <-time.After(time.Until(f.began.Add(patience))):
	}
	f.outwaited.Do(func() {
		n.spawn(func() {
			// Reading a plugin that was Unread announces it.
			if <-f.done; f.err == nil {
				n.Where(func(record *plugin.Record) bool { return record.Digest == digest })
			}
		})
	})
	return errOnItsWay
}

func (n *node) fetchAhead(_ context.Context, digest string) (fetched bool, _ error) {
	f := n.fetch(digest)
	<-f.done
	return f.err == nil, nil
}

// spread brings a package to the other nodes before they hear of it, so that it works on all once it is installed.
// One that fails fetches it on demand.
func (n *node) spread(ctx context.Context, digest string) {
	if n == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, spreadTimeout)
	defer cancel()
	var asking sync.WaitGroup
	for _, other := range n.link.Others() {
		asking.Go(func() { _, _ = fetchPackage.Ask(ctx, n.link, other, digest) })
	}
	asking.Wait()
}
