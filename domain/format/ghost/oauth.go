package ghost

import (
	"cmp"
	"slices"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

const (
	maxScopes      = 256
	maxExtraParams = 8
	maxOAuthChars  = 200
	// A redirect port must be one that any user may listen on.
	minRedirectPort, maxRedirectPort = 1024, 65535
)

var (
	wordGrammar     = jsondoc.NewGrammar(`[^\s\p{Z}\p{Cc}]+`, maxOAuthChars, "free of white space")
	brokerGrammar   = jsondoc.NewGrammar(`[a-z][a-z0-9_-]*`, 32, identifierRule)
	templateGrammar = jsondoc.NewGrammar(`(?s).*\{`+dotPathPattern+`\}.*`, maxOAuthChars,
		`a text with at least one placeholder, such as "{user.name}"`)
)

// reservedParams carry the flow's own security, so a manifest may not set them.
var reservedParams = []string{
	"response_type", "client_id", "redirect_uri", "state", "scope", "code_challenge", "code_challenge_method",
}

func (r *reader) readOAuth(v *jsondoc.Value) *plugin.OAuth {
	r.only(v, "authorizeUrl", "tokenUrl", "clientId", "clientSecret", "scopes", "scopeDelimiter", "pkce",
		"extraAuthorizeParams", "redirectPort", "identity", "tokenBroker", "clientIdAlternatives", "brokerBounce")
	id, secret, broker := v.Get("clientId"), v.Get("clientSecret"), v.Get("tokenBroker")
	oauth := &plugin.OAuth{
		AuthorizeURL:   r.readEndpoint(v.Get("authorizeUrl")),
		TokenURL:       r.readEndpoint(v.Get("tokenUrl")),
		ClientID:       id.Match(wordGrammar),
		ClientSecret:   secret.Match(wordGrammar),
		Scopes:         distinct(v.Get("scopes").List(0, maxScopes), wordGrammar),
		ScopeDelimiter: readScopeDelimiter(v.Get("scopeDelimiter")),
		PKCE:           v.Get("pkce").Bool(true),
		ExtraParams:    readExtraParams(v.Get("extraAuthorizeParams")),
		RedirectPort:   v.Get("redirectPort").Int(minRedirectPort, maxRedirectPort),
		Identity:       r.readAccountIdentity(v.Get("identity")),
	}
	needs(v.Get("clientIdAlternatives"), broker)
	needs(v.Get("brokerBounce"), broker)
	if broker.Match(brokerGrammar) != "" {
		refuse(secret, "together with tokenBroker, which keeps the secret")
		// The built-in client is useless without the secret that the broker holds.
		oauth.ClientID = ""
		r.unavailable(broker.Path(), "Its built-in sign-in goes through Cindy's cloud; enter an OAuth client of your own instead.")
	}
	needs(secret, id)
	return oauth
}

func readScopeDelimiter(v *jsondoc.Value) string { return cmp.Or(v.OneOf(" ", ","), " ") }

func readExtraParams(v *jsondoc.Value) map[string]string {
	if !v.IsObject() {
		return nil
	}
	if n := len(v.Fields()); n < 1 || n > maxExtraParams {
		v.Failf("must have 1 to %d fields, not %d", maxExtraParams, n)
	}
	params := map[string]string{}
	for _, field := range v.Fields() {
		switch name := field.Name(); {
		case slices.Contains(reservedParams, name):
			field.Failf("is set by the host and cannot be replaced")
		case !keyGrammar.Allows(name):
			field.Failf("must have a short name of %s", keyGrammar.Rule)
		default:
			params[name] = field.Text(maxOAuthChars)
		}
	}
	return params
}

func (r *reader) readAccountIdentity(v *jsondoc.Value) *plugin.Identity {
	if !v.IsObject() {
		return nil
	}
	r.only(v, "url", "labelPath", "displayTemplate", "avatarPath")
	v.Get("avatarPath").Match(dotPathGrammar)
	return &plugin.Identity{
		URL:             r.readEndpoint(v.Get("url")),
		LabelPath:       v.Get("labelPath").Required().Match(dotPathGrammar),
		DisplayTemplate: v.Get("displayTemplate").Match(templateGrammar),
	}
}
