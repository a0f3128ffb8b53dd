package setup

import (
	"context"
	"maps"
	"time"

	"plughost/domain/plugin"
)

// demandLifetime is how long calls are held back on a server's word alone. After it the next call asks
// the server again, which may have refused by accident, or want a sign-in for only some of its tools.
const demandLifetime = time.Minute

// Demand is a remote server's request for a sign-in. Cards wait on it until it is met or withdrawn;
// new calls do so only until it lapses.
type Demand struct {
	Lapses time.Time `json:"lapses"`
	// StepUp is set when the account works, and only lacks scopes.
	StepUp bool `json:"stepUp,omitzero"`
}

func (d *Demand) stands() bool { return d != nil && time.Now().Before(d.Lapses) }

func (d *Demand) lapsed() bool { return d != nil && !d.stands() }

// remoteState judges the sign-in to a remote server, which needs none until it has asked.
func (s Saved) remoteState(c *plugin.Credential) plugin.ItemState {
	account := s.account("")
	switch {
	case s.discovery(c) == nil:
		return plugin.Satisfied
	case account != nil && (s.Demand != nil || !s.connected(c, account)):
		// A sign-in that has ended must not turn into anonymous calls unnoticed.
		return plugin.Expired
	case s.Demand != nil:
		return plugin.Missing
	}
	return plugin.Satisfied
}

// forNewCalls returns the state without the demands that have lapsed, and when the next one does, or zero.
func (s *State) forNewCalls() (view *State, until time.Time) {
	view = new(*s)
	view.Credentials = maps.Clone(s.Credentials)
	for key, saved := range s.Credentials {
		if saved.Demand.stands() {
			until = earlier(until, saved.Demand.Lapses)
		} else {
			saved.Demand = nil
			view.Credentials[key] = saved
		}
	}
	return view, until
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// decline lets a plugin's demands lapse now, so that the tools that need no sign-in work again.
func (a *Accounts) decline(ctx context.Context, scope Scope) error {
	state, err := a.store.state(ctx, scope)
	if err != nil {
		return err
	}
	for key, saved := range state.Credentials {
		if saved.team || !saved.Demand.stands() {
			continue
		}
		err := a.update(ctx, scope, key, "oauth.declined", func(_ *plugin.Credential, saved *Saved) error {
			if saved.Demand == nil {
				return errUnchanged
			}
			saved.Demand.Lapses = time.Time{}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// withdraw drops a lapsed demand as a request goes out; the server will renew it if it still means it.
// While a card is open it stays, or the call behind that card would be sent only to be refused.
func (a *Accounts) withdraw(ctx context.Context, scope Scope, key string) error {
	if a.hasCard(scope) {
		return nil
	}
	return a.update(ctx, scope, key, "oauth.withdrawn", func(_ *plugin.Credential, saved *Saved) error {
		if !saved.Demand.lapsed() {
			return errUnchanged
		}
		saved.Demand = nil
		return nil
	})
}

// unusedSignIn returns the key of a sign-in that a server is known to offer and the user has not made.
func unusedSignIn(p *plugin.Plugin, state *State) string {
	for _, server := range p.Manifest.Servers {
		saved := state.Credentials[server.SignIn]
		if c := p.Manifest.Credential(server.SignIn); c != nil && saved.discovery(c) != nil && saved.account("") == nil && saved.Demand == nil {
			return c.Key
		}
	}
	return ""
}
