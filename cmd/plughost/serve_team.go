package main

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"plughost/server"
)

func addTeamFlags(flags *pflag.FlagSet, o *server.OIDC) {
	o.Secret = os.Getenv(server.OIDCSecretVariable)
	flags.StringVar(&o.Issuer, "oidc-issuer", "", "URL of the OpenID Connect provider through which a team signs in")
	flags.StringVar(&o.ClientID, "oidc-client-id", "", "the host's client id at that provider")
	flags.StringVar(&o.SecretFile, "oidc-client-secret-file", "", "file that holds the client's secret, if "+server.OIDCSecretVariable+" does not")
	flags.StringVar(&o.Scopes, "oidc-scopes", o.Scopes, "scopes to ask for, with commas between")
	flags.StringVar(&o.GroupsClaim, "oidc-groups-claim", o.GroupsClaim, "the claim that --member-groups is compared with")
	flags.BoolVar(&o.TrustEmail, "oidc-trust-email", false, "count an email as verified when the provider sends no email_verified")
	flags.DurationVar(&o.SignInLifetime, "sign-in-lifetime", o.SignInLifetime, "how long a browser stays signed in through the provider")
	flags.StringVar(&o.FirstAdmins, "first-admins", "", "emails that join as administrators, with commas between")
	flags.StringVar(&o.MemberDomains, "member-domains", "", "domains whose verified emails may join uninvited, with commas between")
	flags.StringVar(&o.MemberGroups, "member-groups", "", "the provider's groups that may join uninvited, with commas between")
	flags.BoolVar(&o.MemberAnyone, "member-anyone", false, "let everyone join who can sign in at the provider")
	_ = cobra.MarkFlagFilename(flags, "oidc-client-secret-file") // it exists
}
