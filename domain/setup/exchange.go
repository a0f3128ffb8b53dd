package setup

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"plughost/domain/plugin"
)

// ErrValueRefused is a service's word that it will not trade the saved value for a token.
var ErrValueRefused = errors.New("the service refused the saved value")

// traded is a token that a saved value was exchanged for. It is kept in memory only.
type traded struct {
	value string
	token string
	until time.Time
}

// tradedToken returns a token for the saved value, asking for one if the last has run out or was just refused.
func (a *Accounts) tradedToken(ctx context.Context, scope Scope, c *plugin.Credential, value, refused string) (string, error) {
	e, err := a.store.entry(ctx, scope)
	if err != nil {
		return "", err
	}
	cached := func() (string, bool) {
		found, _ := e.traded.Load(c.Key)
		t, _ := found.(traded)
		return t.token, t.value == value && t.token != refused && time.Now().Before(t.until)
	}
	if token, ok := cached(); ok {
		return token, nil
	}
	token, err := a.once(ctx, []string{string(scope.User), scope.Plugin.Installation, c.Key, value}, func(ctx context.Context) (any, error) {
		if token, ok := cached(); ok {
			return token, nil
		}
		token, err := a.trade(ctx, scope, c, value)
		if err == nil {
			e.traded.Store(c.Key, traded{value, token, time.Now().Add(c.Exchange.TTL)})
		}
		return token, err
	})
	text, _ := token.(string)
	return text, err
}

func (a *Accounts) trade(ctx context.Context, scope Scope, c *plugin.Credential, value string) (string, error) {
	escaped := url.QueryEscape(value)
	if c.Exchange.ContentType == "application/json" {
		escaped = jsonEscaped(value)
	}
	request, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	reply, err := a.provider.Trade(request, c.Exchange.URL, c.Exchange.ContentType, strings.Replace(c.Exchange.BodyFormat, "{value}", escaped, 1))
	if errors.Is(err, ErrValueRefused) {
		if err := a.store.markSecret(ctx, scope, c.Key, value, true); err != nil {
			return "", err
		}
		return "", plugin.Errorf(plugin.CodeSetupRequired, "The service refused %s, so the request was not sent. The user must replace it.", c.Label)
	}
	token := textAt(reply, c.Exchange.TokenPath)
	if err == nil && token == "" {
		err = fmt.Errorf("the reply has nothing at %s", c.Exchange.TokenPath)
	}
	if err != nil {
		return "", plugin.Errorf(plugin.CodeNetwork, "%s could not be exchanged for a token: %s", c.Label, Redact(err.Error(), value))
	}
	return token, nil
}
