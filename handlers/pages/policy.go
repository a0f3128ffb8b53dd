package pages

import (
	"net/http"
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

// contentPolicy takes code only from the package, and data also from the hosts that the plugin declares.
func contentPolicy(v visit) string {
	reach := "'self'"
	for _, host := range v.scope.Plugin.Manifest.Hosts {
		reach += " https://" + string(host)
	}
	return strings.Join([]string{
		"default-src 'self'",
		"style-src 'self' 'unsafe-inline'",
		"font-src 'self' data:",
		"img-src data: blob: " + reach,
		"media-src data: blob: " + reach,
		"connect-src " + reach,
		"object-src 'none'",
		"frame-src 'none'",
		"base-uri 'self'",
		"form-action 'self'",
		"frame-ancestors " + v.lease.console,
		"sandbox allow-scripts allow-same-origin allow-forms",
	}, "; ")
}
