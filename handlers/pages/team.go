package pages

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// WhyOff is what a team's host says in place of a page while OffForTeam.
const WhyOff = "Plugins' pages are off. On a team's host they need a registrable domain of their own, which an administrator names with --pages-domain."

// OffForTeam reports whether a team's host has nowhere to serve pages: only a host on this machine can do with localhost.
func OffForTeam(domain string, public *url.URL) bool {
	return (domain == "" || strings.EqualFold(domain, localDomain)) && !isLoopback(public)
}

// CheckTeamDomain refuses a pages domain that browsers take for the console's own site. A plugin's page could
// then set the cookies of that site, and of the team's other services in it.
func CheckTeamDomain(domain string, public *url.URL) error {
	if site := siteName(public.Hostname()); domain != "" && site == siteName("page."+domain) {
		return fmt.Errorf("--pages-domain %s shares the registrable domain %s with the public URL; a team's host needs a separate one, "+
			"as example-pages.com is to example.com", domain, site)
	}
	return nil
}

// siteName is the registrable domain, or the host itself where it has none.
func siteName(host string) string {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	site, err := publicsuffix.EffectiveTLDPlusOne(host)
	if _, notAddress := netip.ParseAddr(host); err != nil || notAddress == nil {
		return host
	}
	return site
}
