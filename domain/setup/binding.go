package setup

import (
	"context"

	"plughost/domain/plugin"
)

// Bound returns what a binding hands to native code: a saved secret, or a current access token of
// the account (the default one for an empty id). Only a value that the user gave knowing that
// native code would get it comes out.
func (a *Accounts) Bound(ctx context.Context, scope Scope, binding plugin.Binding, accountID string) (string, error) {
	c := scope.Plugin.Manifest.Credential(binding.Credential)
	if c == nil || !c.Destination().NativeCode {
		return "", plugin.Errorf(plugin.CodeNotFound, "The binding %q names no credential that native code may have.", binding.Name)
	}
	state, err := a.store.state(ctx, scope)
	if err != nil {
		return "", err
	}
	saved := state.Credentials[c.Key]
	if c.Kind == plugin.CredentialOAuth {
		account, err := a.accessToken(ctx, saved.keeper(scope), c.Key, accountID, "")
		if err != nil {
			return "", err
		}
		return account.Tokens.Access, nil
	}
	secret := saved.secret(c)
	if secret == nil {
		return "", errNotSetUp(c)
	}
	return secret.Value, nil
}
