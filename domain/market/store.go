package market

import (
	"context"
	"fmt"
	"sync"

	"plughost/domain/cluster"
)

// Join makes the providers and notes the cluster's. Each node reads catalogues for itself. It comes before Start.
func (m *Market) Join(link cluster.Link) {
	m.link = link
	link.Follow("market", func(ctx context.Context, _ cluster.Write) error { return m.load(ctx) })
}

// beginEditing waits for the turn to change what is stored, and until memory agrees with that. alone is all that a personal install needs.
func (m *Market) beginEditing(ctx context.Context, alone sync.Locker) (end func(), err error) {
	if end, err = cluster.Exclude(ctx, m.link, alone, "market"); err != nil || m.link == nil {
		return end, err
	}
	if err = m.load(ctx); err != nil {
		end()
	}
	return end, err
}

// store runs remember, under m.mu, if write succeeds.
func (m *Market) store(write func() error, remember func()) error {
	m.storing.Lock()
	defer m.storing.Unlock()
	if err := write(); err != nil {
		return fmt.Errorf("store a change to the market: %w", err)
	}
	m.locked(remember)
	return nil
}

// onOneNode runs work unless another node is at it, and ends it if another may be.
func (m *Market) onOneNode(work func(context.Context)) {
	ctx, cancel := context.WithCancel(m.life)
	defer cancel()
	if m.link != nil {
		lock, err := m.link.TryLock(ctx, "automatic updates")
		if err != nil || lock == nil {
			return
		}
		defer lock.Release()
		go func() {
			select {
			case <-lock.Lost():
				cancel()
			case <-ctx.Done():
			}
		}()
	}
	work(ctx)
}
