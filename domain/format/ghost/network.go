package ghost

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

// These keep a review short enough to read.
const (
	maxHosts           = 8
	maxSecrets         = 4
	maxConnectionKinds = 2
	maxConnections     = 8
)

const (
	maxHeaderFormatChars = 200
	maxBodyFormatChars   = 2048
	// An exchanged token is cached for a minute to 30 days.
	minTTLSeconds, defaultTTLSeconds, maxTTLSeconds = 60, 3600, 30 * 24 * 3600
)

var headerGrammar = jsondoc.NewGrammar(`[A-Za-z0-9-]+`, 64, `a header name of letters, digits and "-"`)

// reservedHeaders frame or route a request, so no credential may replace them.
var reservedHeaders = []string{
	"host", "content-length", "transfer-encoding", "connection", "cookie", "origin", "referer", "content-type",
}

func (r *reader) readNetwork() {
	network := r.root.Get("network")
	if !network.IsObject() {
		return
	}
	r.only(network, "hosts", "secrets", "connections")
	r.grant(plugin.PermissionNetwork)

	hosts, secrets, connections := network.Get("hosts"), network.Get("secrets"), network.Get("connections")
	leastHosts := 0
	if secrets.Present() || !connections.Present() {
		leastHosts = 1
		hosts.Required()
	}
	r.m.Hosts = readHosts(hosts.List(leastHosts, maxHosts))
	r.hostsKnown = hosts.Sound()
	for _, item := range secrets.List(1, maxSecrets) {
		r.m.Credentials = append(r.m.Credentials, r.readSecret(item))
	}
	for _, item := range connections.List(1, maxConnectionKinds) {
		r.m.Credentials = append(r.m.Credentials, r.readConnection(item))
	}
}

// readCredential reads the fields that every kind of credential has.
func (r *reader) readCredential(v *jsondoc.Value, kind plugin.CredentialKind) plugin.Credential {
	key := v.Get("key").Required()
	c := plugin.Credential{
		Key: ownName(key, keyGrammar), Kind: kind,
		Label: v.Get("label").Required().Text(maxLabelChars), Hint: v.Get("hint").Text(maxHintChars),
	}
	r.keys.Add(key, c.Key)
	return c
}

func (r *reader) readSecret(v *jsondoc.Value) plugin.Credential {
	r.only(v, "key", "label", "hint", "url", "source", "input", "inject", "exchange", "oauth")
	c := r.readCredential(v, plugin.CredentialSecret)
	c.HelpURL = readHelpURL(v.Get("url"))
	c.Inject = r.readInjection(v.Get("inject"))
	c.Inject.Hosts = r.readInjectionHosts(v.Get("inject").Get("hosts"))
	v.Get("input").OneOf("ghost")

	sourceField, exchange, oauth := v.Get("source"), v.Get("exchange"), v.Get("oauth")
	source := sourceField.OneOf("user", "oauth", "gh-cli", "login-email", "oidc-token")
	if !sourceField.Sound() || !v.IsObject() {
		return c
	}
	if source != "oauth" {
		refuse(oauth, `unless the source is "oauth"`)
	}
	switch source {
	case "oauth":
		refuse(exchange, `when the source is "oauth"`)
		r.needSettingsPage(v)
		c.Kind, c.OAuth = plugin.CredentialOAuth, r.readOAuth(oauth.Required())
	case "login-email", "oidc-token":
		refuse(exchange, "when Cindy supplies the value")
		c.Kind = plugin.CredentialUnavailable
		r.unavailable("secret:"+c.Key, "Its value comes from a Cindy account, so requests that need it fail on this host.")
	default:
		r.needSettingsPage(v)
		c.Exchange = r.readExchange(exchange)
	}
	return c
}

func (r *reader) readConnection(v *jsondoc.Value) plugin.Credential {
	r.only(v, "key", "label", "hint", "inject", "maxConnections")
	c := r.readCredential(v, plugin.CredentialConnection)
	c.Inject = r.readInjection(v.Get("inject"))
	refuse(v.Get("inject").Get("hosts"), "for a connection, whose hosts the user adds")
	c.MaxConnections = cmp.Or(v.Get("maxConnections").Int(1, maxConnections), maxConnections)
	r.needSettingsPage(v)
	return c
}

func (r *reader) readInjection(v *jsondoc.Value) *plugin.Injection {
	r.only(v.Required(), "header", "format", "hosts")
	header, format := v.Get("header").Required(), v.Get("format")
	inject := &plugin.Injection{Header: header.Match(headerGrammar), Format: readValueFormat(format, maxHeaderFormatChars)}
	if slices.Contains(reservedHeaders, strings.ToLower(inject.Header)) {
		header.Failf("must not be %s, which the host sets itself", inject.Header)
	}
	if strings.ContainsFunc(inject.Format, unicode.IsControl) {
		format.Failf("must not have a line break or another control character")
	}
	return inject
}

func (r *reader) readInjectionHosts(list *jsondoc.Value) []plugin.HostPattern {
	if !list.Present() {
		return r.m.Hosts
	}
	items := list.List(1, maxHosts)
	for _, item := range items {
		if host := readHost(item); host != "" && r.hostsKnown && !slices.Contains(r.m.Hosts, plugin.HostPattern(host)) {
			item.Failf("must be an entry of network.hosts, and %s is not", host)
		}
	}
	return readHosts(items)
}

func readValueFormat(v *jsondoc.Value, maxChars int) string {
	format := v.Required().Text(maxChars)
	if format != "" && strings.Count(format, "{value}") != 1 {
		v.Failf("must contain {value} exactly once")
	}
	return format
}

func (r *reader) readExchange(v *jsondoc.Value) *plugin.Exchange {
	if !v.IsObject() {
		return nil
	}
	r.only(v, "url", "bodyFormat", "contentType", "tokenPath", "ttlSeconds")
	const asJSON, asForm = "application/json", "application/x-www-form-urlencoded"
	return &plugin.Exchange{
		URL:         r.readEndpoint(v.Get("url")),
		BodyFormat:  readValueFormat(v.Get("bodyFormat"), maxBodyFormatChars),
		ContentType: cmp.Or(v.Get("contentType").OneOf(asJSON, asForm), asJSON),
		TokenPath:   v.Get("tokenPath").Required().Match(dotPathGrammar),
		TTL:         time.Duration(cmp.Or(v.Get("ttlSeconds").Int(minTTLSeconds, maxTTLSeconds), defaultTTLSeconds)) * time.Second,
	}
}
