// Package models keeps the model providers that the owner has configured, and serves requests with them.
package models

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/media"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// maxProviders keeps the catalogue that agents and plugins read short.
const maxProviders = 32

// Configured is one immutable view of a user's providers, oldest first.
type Configured struct {
	Providers []Provider
	// Revision is the host's change counter as of the last write, a delete included.
	Revision int64
}

// Repository stores providers, keys sealed. Each write is one transaction with its audit entry, and returns the new revision.
type Repository interface {
	// Providers returns the user's, or everyone's for an empty user.
	Providers(ctx context.Context, user plugin.UserID) (map[plugin.UserID]Configured, error)
	// SaveProvider keeps the place of a provider that it replaces.
	SaveProvider(ctx context.Context, user plugin.UserID, p Provider, audit plugin.AuditEntry) (int64, error)
	DeleteProvider(ctx context.Context, user plugin.UserID, id string, audit plugin.AuditEntry) (int64, error)
}

// Auditor takes entries for the audit log without blocking.
type Auditor interface {
	Record(entry plugin.AuditEntry)
}

// Service holds the providers. Load comes before any other method, and Close after all.
type Service struct {
	Plugins   setup.Plugins
	Repo      Repository
	Client    Client
	Media     *media.Library
	Authority *permission.Authority
	Changes   *event.Changes
	Audit     Auditor
	// ConsoleURL is where the user configures a provider.
	ConsoleURL string
	Log        *slog.Logger

	link cluster.Link
	// writing orders changes where there is no link. storing keeps configured in step with what is stored.
	writing, storing sync.Mutex
	configured       sync.Map // of user to Configured

	places      chan struct{}
	placesOf    ownPlaces
	imagesOf    sync.Map // of requester to *rate.Limiter
	invocations *invocations
}

// Load reads the stored providers.
func (s *Service) Load(ctx context.Context) error {
	s.places, s.invocations = make(chan struct{}, maxRequests), newInvocations()
	s.Changes.Subscribe(s.forgetRemoved)
	_, err := s.read(ctx, "")
	return err
}

// read makes the user's providers, or everyone's for an empty user, what is stored, and returns whose have changed.
func (s *Service) read(ctx context.Context, user plugin.UserID) (changed []plugin.UserID, err error) {
	s.storing.Lock()
	defer s.storing.Unlock()
	stored, err := s.Repo.Providers(ctx, user)
	if err != nil {
		return nil, fmt.Errorf("load model providers: %w", err)
	}
	for owner, configured := range stored {
		if s.of(owner).Revision != configured.Revision {
			s.configured.Store(owner, configured)
			changed = append(changed, owner)
		}
	}
	return changed, nil
}

func (s *Service) forgetRemoved(change event.Change) {
	if change.Reason != event.MemberRemoved {
		return
	}
	s.storing.Lock()
	defer s.storing.Unlock()
	s.configured.Delete(change.User)
	for key := range s.imagesOf.Range {
		if key.(requesterKey).user == change.User {
			s.imagesOf.Delete(key)
		}
	}
}

// Close ends the media tool's requests, and waits for them.
func (s *Service) Close() { s.invocations.close() }

func (s *Service) of(user plugin.UserID) Configured {
	kept, _ := s.configured.Load(user)
	configured, _ := kept.(Configured)
	return configured
}

// Readiness implements setup.Models. Every call asks it, so it takes no lock.
func (s *Service) Readiness(user plugin.UserID, kinds []plugin.ModelKind) (plugin.ItemState, int64) {
	configured, state := s.of(user), plugin.Satisfied
	for _, kind := range kinds {
		// Only the first counts: the user's data never goes to a second provider because the first refused its key.
		first := slices.IndexFunc(configured.Providers, func(p Provider) bool { return p.Models.of(kind) != "" })
		if first < 0 {
			return plugin.Missing, configured.Revision
		}
		if configured.Providers[first].Refused {
			state = plugin.Expired
		}
	}
	return state, configured.Revision
}

// Providers returns the user's providers, oldest first. The slice is shared, and must not be edited.
func (s *Service) Providers(user plugin.UserID) []Provider { return s.of(user).Providers }

// Save adds a provider, or changes the one of that id.
func (s *Service) Save(ctx context.Context, user plugin.UserID, draft Draft) (saved Provider, err error) {
	err = s.write(ctx, user, draft.ID, "provider.save", func(previous Provider) (Provider, error) {
		if previous.ID == "" && len(s.Providers(user)) >= maxProviders {
			return previous, plugin.Errorf(plugin.CodeConflict, "There are already %d providers. Remove one first.", maxProviders)
		}
		if saved, err = draft.clean(previous); err == nil && saved.isPrivate() && !s.Authority.IsAdmin(user) {
			// Only to say so early: each request is judged by the address that it dials.
			err = plugin.Errorf(plugin.CodePermissionDenied, "baseUrl is on the server's own network, which only an administrator can name.")
		}
		return saved, err
	})
	return saved, err
}

// Delete removes a provider with its key.
func (s *Service) Delete(ctx context.Context, user plugin.UserID, id string) error {
	return s.write(ctx, user, id, "provider.delete", func(previous Provider) (Provider, error) {
		if previous.ID == "" {
			return previous, plugin.Errorf(plugin.CodeNotFound, "There is no provider with the id %.80q.", id)
		}
		return Provider{}, nil
	})
}

// mark records whether a provider refuses its key, unless the owner has replaced the key meanwhile.
func (s *Service) mark(ctx context.Context, user plugin.UserID, used Provider, refused bool) {
	action := "provider.accepted"
	if refused {
		action = "provider.refused"
	}
	err := s.write(ctx, user, used.ID, action, func(p Provider) (Provider, error) {
		if p.BaseURL == used.BaseURL && p.Key == used.Key {
			p.Refused = refused
		}
		return p, nil
	})
	if err != nil {
		s.Log.ErrorContext(ctx, "could not record a provider's verdict on its key", "provider", used.ID, "error", err)
	}
}

// write stores what edit makes of the provider with that id, and announces it. The zero Provider stands for none.
func (s *Service) write(ctx context.Context, user plugin.UserID, id, action string, edit func(Provider) (Provider, error)) error {
	end, err := s.beginWriting(ctx, user)
	if err != nil {
		return err
	}
	changed, err := s.commit(ctx, user, id, action, edit)
	if end(); changed {
		s.Changes.Publish(event.Change{Reason: event.Providers, User: user})
	}
	return err
}

func (s *Service) commit(ctx context.Context, user plugin.UserID, id, action string, edit func(Provider) (Provider, error)) (changed bool, err error) {
	s.storing.Lock()
	defer s.storing.Unlock()
	providers := slices.Clone(s.Providers(user))
	at := slices.IndexFunc(providers, func(p Provider) bool { return p.ID == id })
	if at < 0 {
		at, providers = len(providers), append(providers, Provider{})
	}
	next, err := edit(providers[at])
	if err != nil || next == providers[at] {
		return false, err
	}
	var revision int64
	audit := plugin.Audited(ctx, user, action, "", id)
	if providers[at] = next; next.ID == "" {
		providers = slices.Delete(providers, at, at+1)
		revision, err = s.Repo.DeleteProvider(ctx, user, id, audit)
	} else {
		revision, err = s.Repo.SaveProvider(ctx, user, next, audit)
	}
	if err != nil {
		return false, fmt.Errorf("store the provider %s: %w", id, err)
	}
	s.configured.Store(user, Configured{providers, revision})
	return true, nil
}
