package pages

import (
	"net/http"
	"slices"
	"strings"
)

// isolate sets the headers of every response on a plugin's origin, refusals included.
func isolate(header http.Header) {
	header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
	header.Set("X-Content-Type-Options", "nosniff")
	// The page's address holds its capability: its own origin needs it, and no other may see it.
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	// Siblings under one pages domain must not join by setting document.domain.
	header.Set("Origin-Agent-Cluster", "?1")
	header.Set("Cache-Control", "no-store")
}

// contentPolicy lets a page reach only its own origin and the hosts that the plugin declares.
// Unless it is bridged, its code comes only from the package's files.
func contentPolicy(v visit) string {
	m, reach := v.scope.Plugin.Manifest, "'self'"
	for _, host := range m.Hosts {
		if m.AnyPort {
			reach += " https://" + string(host) + ":* http://" + string(host) + ":*"
		} else {
			reach += " https://" + string(host)
		}
	}
	own := []string{
		"default-src 'self'",
		"style-src 'self' 'unsafe-inline'",
		"font-src 'self' data:",
		"img-src data: blob: " + reach,
		"media-src data: blob: " + reach,
		"connect-src " + reach,
	}
	sandbox := "sandbox allow-scripts allow-same-origin allow-forms"
	if v.bridged {
		own = []string{"default-src 'unsafe-inline' 'unsafe-eval' data: blob: " + reach}
		sandbox += " allow-modals"
	}
	return strings.Join(append(own,
		"object-src 'none'",
		"frame-src 'none'",
		"base-uri 'self'",
		"form-action 'self'",
		"frame-ancestors "+v.lease.console,
		sandbox,
	), "; ")
}

// withConnectSource returns a policy that lets a page connect to the source too.
func withConnectSource(policy, source string) string {
	directives := strings.Split(policy, ";")
	// The first of a name counts, and default-src only in the absence of the other.
	for _, name := range []string{"connect-src", "default-src"} {
		for i, directive := range directives {
			words := strings.Fields(directive)
			if len(words) == 0 || !strings.EqualFold(words[0], name) {
				continue
			}
			sources := slices.DeleteFunc(words[1:], func(word string) bool { return strings.EqualFold(word, "'none'") })
			widened := "connect-src " + strings.Join(append(sources, source), " ")
			if name == "default-src" {
				return policy + ";" + widened
			}
			directives[i] = widened
			return strings.Join(directives, ";")
		}
	}
	return policy
}
