package registry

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

// retryAfter paces background work while the database is away.
const retryAfter = time.Second

// node is what a registry needs to share its list with other nodes.
type node struct {
	*Registry
	link    cluster.Link
	shared  SharedPackages
	life    context.Context
	end     context.CancelFunc
	workers sync.WaitGroup
	// turn is the cluster's lock on plugins, while this node is writing.
	turn     cluster.Lock
	sweepDue chan struct{}

	mu      sync.Mutex
	fetches map[string]*fetch
	watched map[trialName]*trial
}

// Join makes the list the cluster's. It comes before Load.
func (r *Registry) Join(link cluster.Link, shared SharedPackages) {
	life, end := context.WithCancel(context.Background())
	n := &node{
		Registry: r, link: link, shared: shared, life: life, end: end,
		sweepDue: make(chan struct{}, 1), fetches: map[string]*fetch{}, watched: map[trialName]*trial{},
	}
	r.node = n
	sweeper := sync.OnceFunc(func() { n.spawn(n.sweepWhenDue) })
	link.Follow("plugins", func(ctx context.Context, _ cluster.Write) error {
		// Not before the first reload: until then the host is being wired.
		defer sweeper()
		return n.catchUp(ctx)
	})
	fetchPackage.Answer(link, n.fetchAhead)
}

// Leave ends a node's background work, and refuses further changes. It comes before the processes are stopped.
func (r *Registry) Leave() {
	if n := r.node; n != nil {
		n.mu.Lock()
		n.end()
		n.mu.Unlock()
		n.workers.Wait()
	}
}

func (n *node) spawn(work func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.spawnLocked(work)
}

func (n *node) spawnLocked(work func()) (begun bool) {
	if n.life.Err() != nil {
		return false
	}
	n.workers.Go(work)
	return true
}

func (n *node) beginWriting(ctx context.Context) error {
	if n.life.Err() != nil {
		return errStopping
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(n.life, func() { cancel(errStopping) })()
	turn, err := n.link.Lock(ctx, "plugins")
	if err != nil {
		return err
	}
	n.writing.Lock()
	n.turn = turn
	if err = n.catchUp(ctx); err != nil {
		n.endWriting()
	}
	return err
}

// persist runs work as a write, again and again until it succeeds or the node stops.
func (n *node) persist(work func() error) {
	for {
		err := n.beginWriting(n.life)
		if err == nil {
			err = work()
			n.endWriting()
		}
		if err == nil {
			return
		}
		select {
		case <-time.After(retryAfter):
		case <-n.life.Done():
			return
		}
	}
}

func (n *node) sweepLater() {
	select {
	case n.sweepDue <- struct{}{}:
	default:
	}
}

func (n *node) sweepWhenDue() {
	for {
		select {
		case <-n.sweepDue:
		case <-n.life.Done():
			return
		}
		n.persist(func() error {
			n.sweep()
			return nil
		})
	}
}

// catchUp makes the list what is stored, and publishes the difference. It waits neither for an install nor for a process.
func (n *node) catchUp(ctx context.Context) error {
	n.publishing.Lock()
	defer n.publishing.Unlock()
	records, err := n.Repo.Plugins(ctx)
	if err != nil {
		return fmt.Errorf("load plugins: %w", err)
	}
	stored := make(map[string]bool, len(records))
	for _, record := range records {
		stored[record.Installation] = true
	}
	for id, e := range n.plugins.Load().byID {
		if !stored[e.record.Installation] {
			n.publishEntry(id, nil, event.Uninstall)
			n.sweepLater()
		}
	}
	for _, record := range records {
		known := n.record(record.ID)
		if known != nil && known.Revision == record.Revision {
			n.watchTrial(known)
			continue
		}
		n.publishEntry(record.ID, new(n.lazyEntry(&record, nil, briefly)), reasonsFor(known, &record)...)
		if known != nil && !slices.Equal(known.Digests(), record.Digests()) {
			n.sweepLater()
		}
	}
	n.afterWriting = nil
	return nil
}

// reasonsFor says what became of a plugin in one write or several. before is nil, or of the same installation.
func reasonsFor(before, after *plugin.Record) (reasons []event.Reason) {
	if before == nil {
		return []event.Reason{event.Install}
	}
	note := func(reason event.Reason, applies bool) {
		if applies {
			reasons = append(reasons, reason)
		}
	}
	switched := before.Digest != after.Digest || !before.UpdatedAt.Equal(after.UpdatedAt)
	back := slices.Contains(before.Digests()[1:], after.Digest) && after.Digest != before.Digest
	note(event.Rollback, back)
	note(event.Update, switched && !back)
	// The folders that an update brings do not cut short the old version's calls.
	note(event.Sandbox, !covers(after.Sandbox, before.Sandbox) || (!switched && !covers(before.Sandbox, after.Sandbox)))
	note(event.Permissions, !slices.Equal(before.Revoked, after.Revoked))
	note(event.Reload, len(reasons) == 0 && before.Generation != after.Generation)
	note(event.Policy, !samePolicy(before, after) && !switched)
	// Enabling what is enabled changes only the revision, and resets a plugin that crashed too often.
	if before.Enabled != after.Enabled || len(reasons) == 0 {
		note(event.Enable, after.Enabled)
		note(event.Disable, !after.Enabled)
	}
	return reasons
}

// covers reports whether wide is narrow, but for further paths.
func covers(wide, narrow plugin.Sandbox) bool {
	has := func(all, some []string) bool {
		return !slices.ContainsFunc(some, func(path string) bool { return !slices.Contains(all, path) })
	}
	return wide.Network == narrow.Network && wide.Trusted == narrow.Trusted &&
		has(wide.Read, narrow.Read) && has(wide.Write, narrow.Write) && has(wide.Sockets, narrow.Sockets)
}

func samePolicy(a, b *plugin.Record) bool {
	return a.Approval == b.Approval && a.AutoUpdate == b.AutoUpdate && a.RejectedVersion == b.RejectedVersion && (a.Trial == nil) == (b.Trial == nil) &&
		slices.Equal(a.Reach.OnlyIn, b.Reach.OnlyIn) && slices.Equal(a.Reach.ToolsOnly, b.Reach.ToolsOnly) && slices.Equal(a.Reach.ToolsOff, b.Reach.ToolsOff)
}
