package market

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"plughost/domain/plugin"
)

const (
	// staleAfter is how long browsing makes do with a catalogue, and retryAfter with a failure.
	staleAfter = 5 * time.Minute
	retryAfter = 30 * time.Second
	// firstReadPatience is how long browsing waits for a provider of which nothing is known.
	firstReadPatience = 3 * time.Second
	// freshPatience is how long an install or a check waits for a provider before it makes do with the cache.
	freshPatience = 15 * time.Second
	// readTimeout allows for a registry of many pages.
	readTimeout = 10 * time.Minute
)

// shelf holds one provider's catalogue, and reads it anew, one read at a time.
type shelf struct {
	Provider
	market *Market
	life   context.Context
	end    context.CancelFunc
	loaded sync.Once

	mu          sync.Mutex
	stock       *stock
	refreshedAt time.Time
	failure     *plugin.Error
	// firstBegan and lastEnded are zero until this process has begun, and ended, a read.
	firstBegan, lastEnded time.Time
	// reading is closed when the read under way ends, and queued when the one after it does. Either may be nil.
	reading, queued chan struct{}
	// searched is set once an index is wanted, which a read then builds before anyone sees its catalogue.
	searched bool
}

func (m *Market) newShelf(provider Provider) *shelf {
	s := &shelf{Provider: provider, market: m}
	s.life, s.end = context.WithCancel(m.life)
	return s
}

// current returns the last good catalogue, or nil.
func (s *shelf) current() *stock {
	s.loaded.Do(func() {
		catalogue, at, err := s.market.Cache.Load(s.ID)
		if err != nil {
			s.market.Log.Warn("a cached catalogue is damaged, and will be read again", "provider", s.Name, "error", err)
		} else if catalogue != nil {
			s.stock, s.refreshedAt = newStock(catalogue), at
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stock
}

func (s *shelf) expectSearch() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.searched = true
}

func (s *shelf) lastFailure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure == nil {
		return nil
	}
	return s.failure
}

func (s *shelf) status() Status {
	s.current()
	s.mu.Lock()
	defer s.mu.Unlock()
	status := Status{Provider: s.Provider, State: StateUnread, RefreshedAt: s.refreshedAt}
	if s.stock != nil {
		skipped := s.stock.catalogue.Skipped
		status.State, status.Plugins = StateReady, len(s.stock.entries)
		status.Skipped, status.SkippedCount = skipped[:min(len(skipped), maxSkippedShown)], len(skipped)
	}
	if s.failure != nil {
		status.State, status.Error = StateFailed, s.failure.Message
	}
	if s.reading != nil {
		status.State = StateLoading
	}
	return status
}

// browse refreshes what is stale in the background, and waits only for providers of which nothing is known.
func browse(ctx context.Context, shelves []*shelf) error {
	for _, s := range shelves {
		s.refreshIfStale()
	}
	for _, s := range shelves {
		known := s.current() != nil
		s.mu.Lock()
		reading, deadline := s.reading, s.firstBegan.Add(firstReadPatience)
		s.mu.Unlock()
		if !known && reading != nil {
			waitUntil(ctx, deadline, reading)
		}
	}
	return ctx.Err()
}

// refreshNow waits for reads that begin after it does, so that what a provider has just yanked counts.
func refreshNow(ctx context.Context, shelves ...*shelf) error {
	return refreshWithin(ctx, freshPatience, shelves)
}

func refreshWithin(ctx context.Context, patience time.Duration, shelves []*shelf) error {
	deadline := time.Now().Add(patience)
	var reads []<-chan struct{}
	for _, s := range shelves {
		reads = append(reads, s.refresh())
	}
	for _, read := range reads {
		waitUntil(ctx, deadline, read)
	}
	return ctx.Err()
}

func waitUntil(ctx context.Context, deadline time.Time, done <-chan struct{}) {
	select {
	case <-done:
	case <-ctx.Done():
	case <-time.After(time.Until(deadline)):
	}
}

func (s *shelf) refreshIfStale() {
	s.mu.Lock()
	defer s.mu.Unlock()
	age := time.Since(s.lastEnded)
	if s.reading == nil && (age > staleAfter || (s.failure != nil && age > retryAfter)) {
		s.begin(make(chan struct{}))
	}
}

func (s *shelf) refresh() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	done := make(chan struct{})
	switch {
	case s.reading == nil:
		s.begin(done)
	case s.queued == nil:
		s.queued = done
	default:
		return s.queued
	}
	return done
}

// begin runs under s.mu. A shelf that has ended closes done at once.
func (s *shelf) begin(done chan struct{}) {
	if s.life.Err() != nil || !s.market.spawn(func() { s.read(done) }) {
		close(done)
		return
	}
	if s.reading = done; s.firstBegan.IsZero() {
		s.firstBegan = time.Now()
	}
}

func (s *shelf) read(done chan struct{}) {
	defer close(done)
	fresh, err := s.fetch(s.current())
	var failure *plugin.Error
	if err != nil {
		failure = s.market.Describe(context.Background(), err)
	}
	s.mu.Lock()
	if err == nil {
		s.stock, s.refreshedAt = fresh, time.Now().UTC()
	}
	s.failure, s.lastEnded, s.reading = failure, time.Now(), nil
	if next := s.queued; next != nil {
		s.queued = nil
		s.begin(next)
	}
	s.mu.Unlock()
	// A provider that is being added or removed is announced by that.
	if slices.Contains(s.market.shelves(), s) {
		// After a failure, another node's notes may be newer than this one's catalogue.
		if err == nil {
			s.market.takeNotes(s)
		}
		s.market.announce(eventChanged, providerChange{s.ID})
	}
}

// fetch returns previous itself if nothing has changed.
func (s *shelf) fetch(previous *stock) (*stock, error) {
	ctx, cancel := context.WithTimeout(s.life, readTimeout)
	defer cancel()
	var known *Catalogue
	if previous != nil {
		known = previous.catalogue
	}
	catalogue, err := s.market.Sources.Read(ctx, s.Provider, known)
	switch {
	case err != nil && s.life.Err() != nil:
		return nil, s.life.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return nil, plugin.Errorf(plugin.CodeTimeout, "%s took too long to send its catalogue.", s.Name)
	case err != nil:
		return nil, err
	case catalogue == known && s.market.Cache.Touch(s.ID) == nil:
		return previous, nil
	}
	if err := s.market.Cache.Save(s.ID, catalogue); err != nil {
		s.market.Log.Warn("could not cache a catalogue", "provider", s.Name, "error", err)
	}
	fresh := newStock(catalogue)
	s.mu.Lock()
	searched := s.searched
	s.mu.Unlock()
	// With nothing to search meanwhile, an index built here would only keep others waiting.
	if searched && previous != nil {
		fresh.index()
	}
	return fresh, nil
}

// discard ends the shelf's reads, and erases what is kept for it.
func (s *shelf) discard() {
	s.end()
	<-s.refresh()
	if err := errors.Join(s.market.Cache.Delete(s.ID), s.market.Sources.Forget(s.Provider)); err != nil {
		s.market.Log.Warn("could not erase a provider's cache", "provider", s.Name, "error", err)
	}
}
