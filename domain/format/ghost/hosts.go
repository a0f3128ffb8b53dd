package ghost

import (
	"net/url"
	"slices"
	"strings"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

const (
	maxHostChars     = 253 // the longest DNS name
	maxEndpointChars = 2048
	maxHelpURLChars  = 200
)

// The last label starts with a letter, which rules out every spelling of an IP address.
var hostGrammar = jsondoc.NewGrammar(`(\*\.)?([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]([a-z0-9-]{0,61}[a-z0-9])?`, maxHostChars,
	`a host name such as "api.example.com" or "*.example.com", without a scheme, port or path, and not an IP address`)

func readHost(item *jsondoc.Value, alsoAllowed ...string) string {
	host := strings.ToLower(strings.TrimSpace(item.Text(maxHostChars)))
	if host != "" && !hostGrammar.Allows(host) && !slices.Contains(alsoAllowed, host) {
		item.Failf("must be %s", hostGrammar.Rule)
		return ""
	}
	return host
}

func readHosts(items []*jsondoc.Value, alsoAllowed ...string) []plugin.HostPattern {
	var hosts []plugin.HostPattern
	seen := jsondoc.Unique{}
	for _, item := range items {
		if host := readHost(item, alsoAllowed...); seen.Add(item, host) {
			hosts = append(hosts, plugin.HostPattern(host))
		}
	}
	return hosts
}

func readHTTPS(v *jsondoc.Value, maxChars int) *url.URL {
	text := v.Text(maxChars)
	if text == "" {
		return nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" || u.Hostname() == "" || u.User != nil {
		v.Failf("must be an https URL without a user name or password")
		return nil
	}
	u.Host = strings.ToLower(u.Host)
	return u
}

func readHelpURL(v *jsondoc.Value) string {
	if readHTTPS(v, maxHelpURLChars) == nil {
		return ""
	}
	return v.Literal()
}

// readEndpoint reads a URL that will receive a credential, and so must be on a host that the owner reviewed.
func (r *reader) readEndpoint(v *jsondoc.Value) string {
	u := readHTTPS(v.Required(), maxEndpointChars)
	switch {
	case u == nil:
	case u.Port() != "" && u.Port() != "443":
		v.Failf("must use the default https port")
	case r.hostsKnown && !plugin.MatchesAny(r.m.Hosts, u.Hostname()):
		v.Failf("is on %s, which network.hosts does not cover", jsondoc.Printable(u.Hostname()))
	default:
		u.Host = u.Hostname()
		return u.String()
	}
	return ""
}
