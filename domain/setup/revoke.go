package setup

import (
	"context"
	"time"

	"plughost/domain/plugin"
)

// revokePatience is short, since the user waits for it and the account is gone either way.
const revokePatience = 5 * time.Second

// revocation returns what asks the provider to end an account's grant, or nil. Only discovery names
// an endpoint for that, and only the provider that gave the tokens may see them.
func (a *Accounts) revocation(scope Scope, c *plugin.Credential, saved *Saved, account Account) func(context.Context) {
	grant := saved.grant(c).by(account.Client)
	if grant.Found == nil || grant.Found.RevocationURL == "" || !saved.connected(c, &account) {
		return nil
	}
	return func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), revokePatience)
		defer cancel()
		if err := a.provider.Revoke(ctx, grant, account.Tokens); err != nil {
			a.log.Warn("could not revoke a sign-in at its provider", "plugin", scope.Plugin.ID, "error", err)
		}
	}
}
