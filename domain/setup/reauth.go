package setup

import (
	"slices"

	"plughost/domain/plugin"
)

// identityScopes are asked for but seldom reported back under the same name, or at all.
var identityScopes = []string{"openid", "email", "profile", "offline_access"}

func (s Saved) missingScopes(c *plugin.Credential, a *Account) []string {
	return slices.DeleteFunc(slices.Clone(s.grant(c).Scopes), func(scope string) bool {
		// A remote server's provider may grant a scope under a broader name, so only the server can say that one is lacking.
		return slices.Contains(a.Tokens.Scopes, scope) || slices.Contains(a.Asked, scope) || slices.Contains(identityScopes, scope)
	})
}

// suggestReauth names the first sign-in whose default account works but lacks declared scopes.
func suggestReauth(p *plugin.Plugin, state *State) *plugin.Reauth {
	for i := range p.Manifest.Credentials {
		c := &p.Manifest.Credentials[i]
		saved := state.Credentials[c.Key]
		if c.Kind != plugin.CredentialOAuth || saved.team || saved.state(c) != plugin.Satisfied {
			continue
		}
		if missing := saved.missingScopes(c, saved.account("")); len(missing) > 0 {
			ref := "secret:" + c.Key
			return &plugin.Reauth{
				PluginID: p.ID, Key: c.Key, MissingScopes: missing, MissingScopeCount: len(missing),
				Requirement: plugin.ReauthRequirement{
					Ref: ref, Kind: plugin.RequireOAuth, Label: c.Label, Action: actionFor(plugin.ActionOAuthConnect, ref),
				},
			}
		}
	}
	return nil
}

// ForReconnecting turns an assessment that suggests more scopes into one that requires them.
// Any other is returned as it is.
func ForReconnecting(p *plugin.Plugin, a *plugin.Assessment) *plugin.Assessment {
	if a.Reauth == nil {
		return a
	}
	required := signInAssessment("reauth:"+a.Reauth.Key, p.Manifest.Credential(a.Reauth.Key), plugin.Expired)
	required.Revision = a.Revision
	return required
}

// Reconnecting makes the waiter wait until the sign-in with that key has every declared scope.
func (w Waiter) Reconnecting(key string) Waiter {
	w.purpose = "reauth:" + key
	w.judge = func(p *plugin.Plugin, state *State) (*plugin.Assessment, error) {
		c, saved := p.Manifest.Credential(key), state.Credentials[key]
		if c == nil || c.Kind != plugin.CredentialOAuth {
			return nil, errDrifted(p)
		}
		itemState := plugin.Expired
		if saved.state(c) == plugin.Satisfied && len(saved.missingScopes(c, saved.account(""))) == 0 {
			itemState = plugin.Satisfied
		}
		return signInAssessment("reauth:"+key, c, itemState), nil
	}
	return w
}

func errDrifted(p *plugin.Plugin) error {
	return plugin.Errorf(plugin.CodeSetupRequired, "%s was updated while the call waited, and now needs a different setup.", p.Manifest.Name)
}
