package oauth

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"

	"plughost/domain/setup"
)

// Revoke implements setup.Provider, by RFC 7009. A refresh token takes its access tokens with it.
func (p *Provider) Revoke(ctx context.Context, grant setup.Grant, tokens setup.Tokens) error {
	form := url.Values{"token": {tokens.Refresh}, "token_type_hint": {"refresh_token"}}
	if tokens.Refresh == "" {
		form = url.Values{"token": {tokens.Access}, "token_type_hint": {"access_token"}}
	}
	c := config(grant)
	inHeader := c.Endpoint.AuthStyle == oauth2.AuthStyleInHeader
	if !inHeader {
		if form.Set("client_id", c.ClientID); c.ClientSecret != "" {
			form.Set("client_secret", c.ClientSecret)
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, grant.Found.RevocationURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	if request.Header.Set("Content-Type", "application/x-www-form-urlencoded"); inHeader {
		request.Header.Set("Authorization", "Basic "+basicCredentials(grant.Client))
	}
	response, err := p.client(grant.Found).Do(request)
	if err != nil {
		return explain(err, []string{form.Get("token"), basicCredentials(grant.Client), grant.Client.Secret})
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the provider answered with status %d", response.StatusCode)
	}
	return nil
}
