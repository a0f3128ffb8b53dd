package market

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/plugin"
	"plughost/domain/registry"
)

// The types of the market's events.
const (
	eventChanged         = "market.changed"
	eventProgress        = "market.progress"
	eventUpdateAvailable = "market.updateAvailable"
)

// Saved is what is stored of the market.
type Saved struct {
	// Providers are those that were added, in that order.
	Providers       []Provider
	RemovedDefaults []string
	Notes           []Note
}

// Repository stores providers and notes. Each write is one transaction.
type Repository interface {
	Market(ctx context.Context) (Saved, error)
	AddMarketProvider(ctx context.Context, provider Provider, audit plugin.AuditEntry) error
	RemoveMarketProvider(ctx context.Context, provider Provider, audit plugin.AuditEntry) error
	// SaveMarketNote does nothing if the installation is gone. The note goes when that does.
	SaveMarketNote(ctx context.Context, note Note) error
}

// Cache keeps each provider's last catalogue. Calls for one provider never overlap.
type Cache interface {
	// Load returns nil if there is none, and otherwise also when it was last saved or touched.
	Load(providerID string) (*Catalogue, time.Time, error)
	Save(providerID string, catalogue *Catalogue) error
	Touch(providerID string) error
	Delete(providerID string) error
}

// Market is the host's one market, which its administrators share. A method that takes a user acts in their name.
// Start must come first; its other methods may then run concurrently.
type Market struct {
	Sources  Sources
	Repo     Repository
	Cache    Cache
	Registry *registry.Registry
	Hub      *event.Hub
	// Admins lists those who hear the market's events.
	Admins  func() []plugin.UserID
	Changes *event.Changes
	// Defaults are the providers that a host starts with, but for their ids.
	Defaults []Provider
	// Offer is that of registry.Install.
	Offer func(*plugin.Manifest) registry.Offer
	// CredentialsInUse returns the keys of the credentials that anyone has saved for a plugin, which an update may cost them.
	CredentialsInUse func(context.Context, *plugin.Plugin) ([]string, error)
	// Describe makes any error fit to show.
	Describe func(context.Context, error) *plugin.Error
	// UpdateInterval is the time between automatic checks. Zero means none.
	UpdateInterval time.Duration
	Log            *slog.Logger

	link      cluster.Link
	life      context.Context
	end       context.CancelFunc
	workers   sync.WaitGroup
	downloads keptDownloads
	// pluginsChanged wakes the timer.
	pluginsChanged chan struct{}

	// editing orders changes to providers, and noting those to notes.
	editing, noting sync.Mutex
	// storing keeps shelves and notes in step with what is stored. It is held only for one read or write.
	storing sync.Mutex
	// switching holds, by plugin id, a channel that is closed when the install under way ends.
	switching sync.Map

	mu sync.Mutex
	// shelved is replaced, never edited.
	shelved []*shelf
	// adding holds the ids of the providers whose first read decides whether they are added.
	adding map[string]bool
	// notes is by installation.
	notes map[string]Note
}

// Start reads the list of providers. It neither loads a catalogue nor contacts anyone.
func (m *Market) Start(ctx context.Context) error {
	m.life, m.end = context.WithCancel(context.WithoutCancel(ctx))
	m.adding = map[string]bool{}
	if err := m.load(ctx); err != nil {
		return err
	}
	m.startTimer()
	return nil
}

// Close ends all reads and checks, and waits for them.
func (m *Market) Close() {
	m.mu.Lock()
	m.end()
	m.mu.Unlock()
	m.workers.Wait()
	m.downloads.close()
}

// spawn reports false, and runs nothing, once the market has closed.
func (m *Market) spawn(work func()) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.life.Err() != nil {
		return false
	}
	m.workers.Go(work)
	return true
}

// load makes the providers and notes what is stored.
func (m *Market) load(ctx context.Context) error {
	m.storing.Lock()
	defer m.storing.Unlock()
	saved, err := m.Repo.Market(ctx)
	if err != nil {
		return fmt.Errorf("load the market: %w", err)
	}
	before, notes := m.shelves(), map[string]Note{}
	for _, note := range saved.Notes {
		notes[note.Installation] = note
	}
	var after []*shelf
	for _, provider := range m.providersOf(saved) {
		if at := slices.IndexFunc(before, func(s *shelf) bool { return s.Provider == provider }); at >= 0 {
			after = append(after, before[at])
		} else {
			after = append(after, m.newShelf(provider))
		}
	}
	m.locked(func() { m.shelved, m.notes = after, notes })
	for _, s := range slices.Concat(before, after) {
		if !slices.Contains(after, s) {
			m.spawn(s.discard)
		}
		if slices.Contains(before, s) != slices.Contains(after, s) {
			m.providersChanged(s)
		}
	}
	return nil
}

func (m *Market) providersOf(saved Saved) (providers []Provider) {
	for _, provider := range m.Defaults {
		provider.ID, provider.Preconfigured = idOf(provider), true
		added := slices.ContainsFunc(saved.Providers, func(p Provider) bool { return p.ID == provider.ID })
		if !added && !slices.Contains(saved.RemovedDefaults, provider.ID) {
			providers = append(providers, provider)
		}
	}
	return append(providers, saved.Providers...)
}

func (m *Market) locked(use func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	use()
}

func (m *Market) shelves() (shelves []*shelf) {
	m.locked(func() { shelves = m.shelved })
	return shelves
}

// announce tells the administrators, on every node.
func (m *Market) announce(eventType string, data any) {
	for _, admin := range m.Admins() {
		m.Hub.Publish(admin, eventType, data)
	}
}

// providersChanged follows the adding or removal of one, which each node tells its own clients of.
func (m *Market) providersChanged(s *shelf) {
	m.wakeTimer()
	for _, admin := range m.Admins() {
		m.Hub.PublishHere(admin, eventChanged, providerChange{s.ID})
	}
}
