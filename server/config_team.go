package server

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"plughost/domain/permission"
	"plughost/server/openid"
)

// OIDCSecretVariable holds the client secret. It is no flag, since any user of the machine can read a command line.
const OIDCSecretVariable = "PLUGHOST_OIDC_CLIENT_SECRET"

// OIDC names the provider through which a team signs in, and says whom that admits. Lists are separated by commas.
type OIDC struct {
	Issuer, ClientID string
	// Secret and SecretFile are both empty for a public client.
	Secret, SecretFile  string
	Scopes, GroupsClaim string
	TrustEmail          bool
	// SignInLifetime is how long a browser stays signed in.
	SignInLifetime time.Duration

	FirstAdmins, MemberDomains, MemberGroups string
	MemberAnyone                             bool
}

func defaultOIDC() OIDC {
	return OIDC{Scopes: "openid,email,profile", GroupsClaim: "groups", SignInLifetime: 24 * time.Hour}
}

// Team reports whether people other than the owner can sign in.
func (c Config) Team() bool { return c.OIDC.Issuer != "" }

func (c Config) validateTeam() error {
	o := c.OIDC
	if !c.Team() {
		if o.ClientID+o.SecretFile+o.FirstAdmins+o.MemberDomains+o.MemberGroups != "" || o.MemberAnyone {
			return errors.New("the settings for sign-in and members need --oidc-issuer")
		}
		return nil
	}
	if err := openid.CheckURL(o.Issuer); err != nil {
		return fmt.Errorf("--oidc-issuer %w", err)
	}
	if o.ClientID == "" {
		return errors.New("--oidc-issuer needs --oidc-client-id")
	}
	if o.SignInLifetime <= 0 {
		return errors.New("--sign-in-lifetime must be a positive duration, such as 12h")
	}
	if err := openid.CheckURL(strings.ToLower(cmp.Or(c.PublicURL, c.scheme()+"://"+c.Addr))); err != nil {
		return fmt.Errorf("a team's tokens and secrets need HTTPS, so set --public-url: %w", err)
	}
	for _, email := range listOf(o.FirstAdmins) {
		if _, err := permission.CleanEmail(email); err != nil {
			return fmt.Errorf("--first-admins: %w", err)
		}
	}
	for _, domain := range listOf(o.MemberDomains) {
		if _, err := permission.CleanEmail("a@" + domain); err != nil || strings.Contains(domain, "*") {
			return fmt.Errorf("--member-domains: %.100q is not a domain such as example.com", domain)
		}
	}
	_, err := o.secret()
	return err
}

func (o OIDC) secret() (string, error) {
	if o.SecretFile == "" {
		return o.Secret, nil
	}
	if o.Secret != "" {
		return "", errors.New("set " + OIDCSecretVariable + " or --oidc-client-secret-file, not both")
	}
	text, err := os.ReadFile(o.SecretFile)
	if err != nil {
		return "", fmt.Errorf("--oidc-client-secret-file: %w", err)
	}
	return strings.TrimSpace(string(text)), nil
}

func (o OIDC) admission() permission.Admission {
	return permission.Admission{FirstAdmins: listOf(o.FirstAdmins), Domains: listOf(o.MemberDomains), Groups: listOf(o.MemberGroups), Anyone: o.MemberAnyone}
}

func listOf(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
