package setup

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"plughost/domain/plugin"
)

// Assess judges a scope's saved state against its plugin's requirements. It changes nothing.
func (s *Store) Assess(ctx context.Context, scope Scope) (*plugin.Assessment, error) {
	state, err := s.state(ctx, scope)
	if err != nil {
		return nil, err
	}
	return s.assess(scope, state)
}

func (s *Store) assess(scope Scope, state *State) (*plugin.Assessment, error) {
	p := scope.Plugin
	a := &plugin.Assessment{State: plugin.Ready, Revision: max(p.Revision, state.Revision)}
	for _, group := range p.Manifest.Requirements {
		assessed := plugin.AssessedGroup{ID: group.ID, Mode: plugin.AnyOf}
		for _, requirement := range group.AnyOf {
			item, err := assessItem(p, state, requirement)
			if err != nil {
				return nil, err
			}
			if requirement.Kind == plugin.RequireClientConfig {
				var revision int64
				if item.State, revision = s.models.Readiness(scope.User, requirement.Models); item.State == plugin.Satisfied {
					item.Actions = nil
				}
				a.Revision = max(a.Revision, revision)
			}
			assessed.Items = append(assessed.Items, item)
		}
		if !assessed.Satisfied() {
			a.State = plugin.Required
		}
		a.Groups = append(a.Groups, assessed)
	}
	if a.State == plugin.Ready {
		a.Reauth = suggestReauth(p, state)
	}
	return a, nil
}

func assessItem(p *plugin.Plugin, state *State, r plugin.Requirement) (plugin.Item, error) {
	item := plugin.Item{Ref: r.Ref, Kind: r.Kind, Label: r.Label, Description: r.Hint, State: plugin.Missing}
	offer := func(kind plugin.ActionKind) { item.Actions = []plugin.Action{actionFor(kind, r.Ref)} }
	c, saved := p.Manifest.Credential(r.Key), state.Credentials[r.Key]
	switch {
	case r.Kind == plugin.RequirePluginConfig:
		if state.hasSetting(r.Key) {
			item.State = plugin.Satisfied
		}
		offer(plugin.ActionOpenPluginSettings)
	case r.Kind == plugin.RequireClientConfig:
		offer(plugin.ActionOpenClientSettings)
	case c == nil || string(c.Kind) != string(r.Kind):
		// Fail closed: a requirement that cannot be judged is never taken as met.
		return item, fmt.Errorf("plugin %s requires %s, which it does not declare", p.ID, r.Ref)
	case c.Kind == plugin.CredentialSecret:
		item.State = saved.state(c)
		item.Actions = []plugin.Action{inlineAction(p.ID, r, c.Input)}
	case c.Kind == plugin.CredentialConnection:
		item.State = saved.state(c)
		offer(plugin.ActionManageConnection)
	case isRemote(c):
		item.State = saved.remoteState(c)
		if offer(plugin.ActionOAuthConnect); saved.needsClient(c) {
			offer(plugin.ActionOpenPluginSettings)
		}
	case saved.needsClient(c):
		offer(plugin.ActionOpenPluginSettings)
	default:
		item.State = saved.state(c)
		offer(plugin.ActionOAuthConnect)
	}
	if saved.team && r.Kind != plugin.RequirePluginConfig && r.Kind != plugin.RequireClientConfig {
		item.Shared, item.Actions = true, nil
	}
	return item, nil
}

// state judges a credential.
func (s Saved) state(c *plugin.Credential) plugin.ItemState {
	if secret := s.secret(c); c.Kind == plugin.CredentialSecret && secret != nil {
		if secret.Refused {
			return plugin.Expired
		}
		return plugin.Satisfied
	}
	if connection := s.connectionWithID(s.DefaultConnection); c.Kind == plugin.CredentialConnection && connection != nil {
		if connection.Refused {
			return plugin.Expired
		}
		return plugin.Satisfied
	}
	if c.Kind != plugin.CredentialOAuth || len(s.Accounts) == 0 {
		return plugin.Missing
	}
	// Only the default account counts: calls use it, and must never fall back to someone else's mailbox.
	if account := s.account(""); account != nil && s.connected(c, account) {
		return plugin.Satisfied
	}
	return plugin.Expired
}

func actionFor(kind plugin.ActionKind, ref string) plugin.Action {
	return plugin.Action{ID: string(kind) + ":" + ref, Kind: kind}
}

func inlineAction(pluginID string, r plugin.Requirement, input *plugin.Input) plugin.Action {
	sum := sha256.Sum256([]byte(pluginID + "\x00" + r.Ref))
	return plugin.Action{
		ID:   string(plugin.ActionInlineForm) + ":" + hex.EncodeToString(sum[:12]),
		Kind: plugin.ActionInlineForm,
		Form: &plugin.Form{Fields: []plugin.Field{fieldFor(r, input)}},
	}
}

// keyOf returns the credential key or setting name in a requirement's ref.
func keyOf(ref string) string {
	_, key, _ := strings.Cut(ref, ":")
	return key
}
