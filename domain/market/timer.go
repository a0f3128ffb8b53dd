package market

import (
	"maps"
	"slices"
	"time"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

const (
	// firstCheckAfter lets a host that is often restarted get its updates too.
	firstCheckAfter = 5 * time.Minute
	// maxFailures is how often the timer tries one package, which outlasts a passing fault.
	maxFailures = 3
)

func (m *Market) startTimer() {
	if m.UpdateInterval == 0 {
		return
	}
	m.pluginsChanged = make(chan struct{}, 1)
	m.Changes.Subscribe(func(change event.Change) {
		if change.Lifecycle() {
			m.wakeTimer()
		}
	})
	m.spawn(m.runTimer)
}

func (m *Market) wakeTimer() {
	select {
	case m.pluginsChanged <- struct{}{}:
	default:
	}
}

// runTimer sets no timer while no plugin has come from a provider.
func (m *Market) runTimer() {
	var due <-chan time.Time
	for wait := min(firstCheckAfter, m.UpdateInterval); ; {
		if len(m.customers()) == 0 {
			due = nil
		} else if due == nil {
			due = time.After(wait)
		}
		select {
		case <-m.life.Done():
			return
		case <-m.pluginsChanged:
		case <-due:
			for _, user := range m.customers() {
				m.updateAutomatically(user)
			}
			due, wait = nil, m.UpdateInterval
		}
	}
}

// customers lists the users who have a plugin from a provider.
func (m *Market) customers() []plugin.UserID {
	m.mu.Lock()
	users := slices.Collect(maps.Keys(m.accounts))
	m.mu.Unlock()
	return slices.DeleteFunc(users, func(user plugin.UserID) bool {
		return !m.Registry.Has(func(record *plugin.Record) bool { return m.origin(user, record) != nil })
	})
}

func (m *Market) updateAutomatically(user plugin.UserID) {
	// It outwaits a read that is under way, and then its own.
	if refreshWithin(m.life, 2*readTimeout, m.origins(user, m.fromMarket(user))) != nil {
		return
	}
	for _, p := range m.fromMarket(user) {
		c, has := m.candidateFor(user, p)
		// Nobody is watching, so a catalogue that may lack a yank will not do.
		if !has || !p.AutoUpdate || c.shelf.lastFailure() != nil || c.attempt(m.note(user, p)).Failures >= maxFailures {
			continue
		}
		switch outcome := m.applyUnnamed(m.life, c, true); {
		case m.life.Err() != nil:
			return
		case outcome.Status == Updated:
			m.Log.Info("updated a plugin", "plugin", p.ID, "from", p.Version, "to", outcome.Version)
		case outcome.Status == Failed:
			m.Log.Warn("an automatic update failed", "plugin", p.ID, "version", outcome.Version, "error", outcome.Message)
			m.editAttempt(c, func(a *Attempt) { a.Failures++ })
		}
	}
}
