package openid

import (
	"context"
	"errors"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"plughost/domain/permission"
)

const (
	// maxSubject is the specification's.
	maxSubject = 255
	maxName    = 200
)

// claims are what a provider says of a person. Their types differ between providers.
type claims map[string]any

// claimsOf makes the checks that the library leaves to its caller.
func (p *Provider) claimsOf(id *oidc.IDToken, attempt permission.Attempt) (said claims, err error) {
	err = id.Claims(&said)
	switch party := said.text("azp"); {
	case err != nil:
	case id.Nonce != attempt.Nonce():
		err = errors.New("its nonce is another sign-in's")
	case id.Subject == "" || len(id.Subject) > maxSubject || strings.ContainsRune(id.Subject, 0):
		err = errors.New("it has no usable subject")
	case party != "" && party != p.client.ID:
		err = errors.New("it was issued to another client")
	case said["email_verified"] == nil:
		// Microsoft Entra ID says it only in this claim: the owner of the address's domain is verified.
		said["email_verified"] = said["xms_edov"]
	}
	return said, err
}

func (c claims) text(name string) string {
	text, _ := c[name].(string)
	return text
}

// lack reports whether something that admits people is missing. Some providers keep it out of the ID token.
func (c claims) lack(groupsClaim string) bool {
	return c["email"] == nil || c["email_verified"] == nil || (groupsClaim != "" && c[groupsClaim] == nil)
}

// addUserInfo fills the gaps. If it cannot, the person is judged by what is known.
func (p *Provider) addUserInfo(ctx context.Context, d *discovery, tokens *oauth2.Token, said claims) {
	var more claims
	info, err := d.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil || info.Claims(&more) != nil || more.text("sub") != said.text("sub") {
		// Not the error, which may quote the access token.
		p.log.Warn("the provider's userinfo endpoint did not describe the person who signed in")
		return
	}
	// A verification counts only for the address that it came with.
	if said["email"] == nil {
		delete(said, "email_verified")
	} else if more.text("email") != said.text("email") {
		delete(more, "email_verified")
	}
	for name, value := range more {
		if said[name] == nil {
			said[name] = value
		}
	}
}

func (c claims) identity(client Client) permission.Identity {
	name := []rune(strings.Join(strings.FieldsFunc(c.text("name"), func(r rune) bool { return r <= ' ' || (r >= 0x7f && r <= 0x9f) }), " "))
	who := permission.Identity{Issuer: client.Issuer, Subject: c.text("sub"), Email: c.text("email"), Name: string(name[:min(len(name), maxName)])}
	who.EmailVerified = c.vouchForEmail(client)
	switch groups := c[client.GroupsClaim].(type) {
	case string:
		who.Groups = []string{groups}
	case []any:
		for _, group := range groups {
			if name, is := group.(string); is {
				who.Groups = append(who.Groups, name)
			}
		}
	}
	return who
}

func (c claims) vouchForEmail(client Client) bool {
	switch c["email_verified"] {
	case nil:
		return client.TrustEmail
	case true, "true", "1":
		// Google also calls an address verified that its holder read once, and may have lost with their job.
		// It answers only for Gmail and for Workspace accounts, which have hd.
		foreign := client.Issuer == google && c.text("hd") == "" && !strings.HasSuffix(strings.ToLower(c.text("email")), "@gmail.com")
		return !foreign || client.TrustEmail
	}
	return false
}
