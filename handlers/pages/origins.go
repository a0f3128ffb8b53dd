package pages

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

const (
	// localDomain needs no DNS: browsers take all its subdomains for loopback.
	localDomain = "localhost"
	// labelChars holds 128 bits of a hash.
	labelChars = 32
	// maxDomainChars leaves room for the label in a DNS name.
	maxDomainChars = 253 - labelChars - 1
)

// Origins names the origins of plugins' pages: <label>.<domain>, with one label for each user and installation.
type Origins struct {
	public *url.URL
	domain string
	// suffixes holds what follows the label in each scheme and port under which the pages can be reached.
	suffixes []url.URL
	// Off refuses every page, saying WhyOff.
	Off bool
}

// NewOrigins checks the pages domain, which is empty for localhost. port is the one that the host listens on.
func NewOrigins(domain string, public *url.URL, port uint16) (Origins, error) {
	o := Origins{public: public, domain: cmp.Or(strings.ToLower(domain), localDomain)}
	dnsName := regexp.MustCompile(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?$`)
	if len(o.domain) > maxDomainChars || !dnsName.MatchString(o.domain) {
		return o, fmt.Errorf("--pages-domain %q must be a DNS name with no scheme, port or wildcard, such as pages.example.com", domain)
	}
	if o.serves(public.Host) {
		return o, fmt.Errorf("the public URL %s has the form of a plugin's origin; choose another --pages-domain", public)
	}
	if o.domain != localDomain || isLoopback(public) {
		o.suffixes = append(o.suffixes, o.suffix(public))
	}
	direct := o.suffix(&url.URL{Scheme: "http", Host: strings.TrimSuffix(localDomain+":"+strconv.Itoa(int(port)), ":80")})
	if o.domain == localDomain && !slices.Contains(o.suffixes, direct) {
		o.suffixes = append(o.suffixes, direct)
	}
	return o, nil
}

// suffix puts the domain under the scheme and port of u.
func (o Origins) suffix(u *url.URL) url.URL {
	return url.URL{Scheme: u.Scheme, Host: strings.TrimSuffix("."+o.domain+":"+u.Port(), ":")}
}

// serves reports whether a Host has the form of a plugin's origin. For the host's usual names that takes one comparison.
func (o Origins) serves(host string) bool {
	if len(host) <= labelChars || host[labelChars] != '.' {
		return false
	}
	_, err := hex.DecodeString(host[:labelChars])
	return err == nil && hostname(host[labelChars+1:]) == o.domain
}

// of returns the scope's origin as a browser that shows the console at that origin can reach it.
func (o Origins) of(scope setup.Scope, console *url.URL) (url.URL, error) {
	origin := o.suffixes[0]
	switch {
	case o.Off:
		return origin, unavailable("%s", WhyOff)
	case strings.HasPrefix(console.Host, "["):
		return origin, unavailable("Browsers cannot let an IPv6 address frame a plugin's page. Open the console by name, such as localhost.")
	case o.domain != localDomain:
	case !isLoopback(console):
		return origin, unavailable("Plugins' pages need origins of their own. Start the host with --pages-domain, " +
			"naming a domain whose subdomains all lead to it.")
	default:
		if origin = o.suffix(console); !slices.Contains(o.suffixes, origin) {
			return origin, unavailable("Plugins' pages cannot follow a forwarded port. Forward the host's own port, or start it with --public-url %s.", console)
		}
	}
	hash := sha256.Sum256([]byte(string(scope.User) + "\x00" + scope.Plugin.Installation))
	origin.Host = hex.EncodeToString(hash[:labelChars/2]) + origin.Host
	return origin, nil
}

// frameSources names no other port, so a page cannot steer its frame to some other server of this machine.
func (o Origins) frameSources() string {
	var sources []string
	for _, suffix := range o.suffixes {
		sources = append(sources, suffix.Scheme+"://*"+suffix.Host)
	}
	return strings.Join(sources, " ")
}

// consoleHost is the name of the console that is reached by the same route as the pages.
func (o Origins) consoleHost() string {
	if o.domain == localDomain {
		return localDomain
	}
	return o.public.Host
}

func isLoopback(u *url.URL) bool {
	return plugin.IsLoopback(u.Hostname()) || strings.HasSuffix(u.Hostname(), "."+localDomain)
}

func unavailable(format string, args ...any) error {
	return plugin.Errorf(plugin.CodeNotAvailable, format, args...)
}
