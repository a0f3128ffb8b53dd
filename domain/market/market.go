package market

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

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

// Saved is what is stored of one user's market.
type Saved struct {
	// Providers are those that the user added, in that order.
	Providers       []Provider
	RemovedDefaults []string
	Notes           []Note
}

// Repository stores providers and notes. Each write is one transaction.
type Repository interface {
	Markets(ctx context.Context) (map[plugin.UserID]Saved, error)
	AddMarketProvider(ctx context.Context, user plugin.UserID, provider Provider, audit plugin.AuditEntry) error
	RemoveMarketProvider(ctx context.Context, user plugin.UserID, provider Provider, audit plugin.AuditEntry) error
	// SaveMarketNote does nothing if the installation is gone. The note goes when that does.
	SaveMarketNote(ctx context.Context, user plugin.UserID, note Note) error
}

// Cache keeps each provider's last catalogue. Calls for one provider never overlap.
type Cache interface {
	// Load returns nil if there is none, and otherwise also when it was last saved or touched.
	Load(user plugin.UserID, providerID string) (*Catalogue, time.Time, error)
	Save(user plugin.UserID, providerID string, catalogue *Catalogue) error
	Touch(user plugin.UserID, providerID string) error
	Delete(user plugin.UserID, providerID string) error
}

// Market is every user's market. Start must come first; its other methods may then run concurrently.
type Market struct {
	Sources  Sources
	Repo     Repository
	Cache    Cache
	Registry *registry.Registry
	Hub      *event.Hub
	Changes  *event.Changes
	// Defaults are the providers that a user starts with, but for their ids.
	Defaults []Provider
	// Offer is that of registry.Install.
	Offer func(*plugin.Manifest) registry.Offer
	// CredentialsInUse returns the keys of a plugin's saved credentials, which an update may cost it.
	CredentialsInUse func(context.Context, plugin.UserID, *plugin.Plugin) ([]string, error)
	// Describe makes any error fit to show.
	Describe func(context.Context, error) *plugin.Error
	// UpdateInterval is the time between automatic checks. Zero means none.
	UpdateInterval time.Duration
	Log            *slog.Logger

	life      context.Context
	end       context.CancelFunc
	workers   sync.WaitGroup
	downloads keptDownloads
	// pluginsChanged wakes the timer.
	pluginsChanged chan struct{}

	// editing orders changes to providers, and noting those to notes.
	editing, noting sync.Mutex
	// switching holds, by plugin id, a channel that is closed when the install under way ends.
	switching sync.Map

	mu       sync.Mutex
	accounts map[plugin.UserID]*account
}

// account is one user's market, guarded by Market.mu.
type account struct {
	// shelves is replaced, never edited.
	shelves []*shelf
	// adding holds the ids of the providers whose first read decides whether they are added.
	adding map[string]bool
	// notes is by installation.
	notes map[string]Note
}

// Start reads the lists of providers. It neither loads a catalogue nor contacts anyone.
func (m *Market) Start(ctx context.Context) error {
	saved, err := m.Repo.Markets(ctx)
	if err != nil {
		return fmt.Errorf("load the market: %w", err)
	}
	m.life, m.end = context.WithCancel(context.WithoutCancel(ctx))
	m.accounts = map[plugin.UserID]*account{plugin.LocalUser: m.newAccount(plugin.LocalUser, Saved{})}
	for user, theirs := range saved {
		m.accounts[user] = m.newAccount(user, theirs)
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

func (m *Market) newAccount(user plugin.UserID, saved Saved) *account {
	a := &account{adding: map[string]bool{}, notes: map[string]Note{}}
	for _, provider := range m.Defaults {
		provider.ID, provider.Preconfigured = idOf(provider), true
		added := slices.ContainsFunc(saved.Providers, func(p Provider) bool { return p.ID == provider.ID })
		if !added && !slices.Contains(saved.RemovedDefaults, provider.ID) {
			a.shelves = append(a.shelves, m.newShelf(user, provider))
		}
	}
	for _, provider := range saved.Providers {
		a.shelves = append(a.shelves, m.newShelf(user, provider))
	}
	for _, note := range saved.Notes {
		a.notes[note.Installation] = note
	}
	return a
}

// withAccount runs use under m.mu.
func (m *Market) withAccount(user plugin.UserID, use func(*account)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.accounts[user] == nil {
		m.accounts[user] = m.newAccount(user, Saved{})
	}
	use(m.accounts[user])
}

func (m *Market) shelves(user plugin.UserID) (shelves []*shelf) {
	m.withAccount(user, func(a *account) { shelves = a.shelves })
	return shelves
}
