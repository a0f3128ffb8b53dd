package openid

import (
	"fmt"
	"net/url"
	"strings"

	"plughost/domain/plugin"
)

// CheckURL refuses an address at which a sign-in would cross a network in the clear.
func CheckURL(text string) error {
	if u, err := url.Parse(text); err == nil && u.Host != "" && u.User == nil {
		if u.Scheme == "https" || (u.Scheme == "http" && plugin.IsLoopback(u.Hostname())) {
			return nil
		}
	}
	return fmt.Errorf("%.200q must be an https:// URL, or one on loopback", text)
}

// fault logs the cause, which is not for a stranger to read.
func (p *Provider) fault(code plugin.Code, message string, cause error) error {
	p.log.Warn("a sign-in through the provider failed", "issuer", p.client.Issuer, "error", fmt.Sprintf("%.500s", p.withoutSecret(cause.Error())))
	return plugin.Errorf(code, "%s The host's log has the cause.", message)
}

func (p *Provider) withoutSecret(text string) string {
	if p.client.Secret == "" {
		return text
	}
	return strings.ReplaceAll(text, p.client.Secret, "[redacted]")
}
