package market

import (
	"context"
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
		if !m.hasSupplied() {
			due = nil
		} else if due == nil {
			due = time.After(wait)
		}
		select {
		case <-m.life.Done():
			return
		case <-m.pluginsChanged:
		case <-due:
			m.onOneNode(m.updateAutomatically)
			due, wait = nil, m.UpdateInterval
		}
	}
}

func (m *Market) hasSupplied() bool {
	return m.Registry.Has(func(record *plugin.Record) bool { return m.origin(record) != nil })
}

func (m *Market) updateAutomatically(ctx context.Context) {
	// It outwaits a read that is under way, and then its own.
	if refreshWithin(ctx, 2*readTimeout, m.origins(m.fromMarket())) != nil {
		return
	}
	for _, p := range m.fromMarket() {
		c, has := m.candidateFor(p)
		// Nobody is watching, so a catalogue that may lack a yank will not do.
		if !has || !p.AutoUpdate || c.shelf.lastFailure() != nil || c.attempt(m.note(p)).Failures >= maxFailures {
			continue
		}
		switch outcome := m.applyUnnamed(ctx, plugin.LocalUser, c, true); {
		case ctx.Err() != nil:
			return
		case outcome.Status == Updated:
			m.Log.Info("updated a plugin", "plugin", p.ID, "from", p.Version, "to", outcome.Version)
		case outcome.Status == Failed:
			m.Log.Warn("an automatic update failed", "plugin", p.ID, "version", outcome.Version, "error", outcome.Message)
			m.editAttempt(c, func(a *Attempt) { a.Failures++ })
		}
	}
}
