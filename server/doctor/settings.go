// Package doctor examines a host's settings and data, whether or not it is running. Each fault comes with its fix.
package doctor

import (
	"cmp"
	"fmt"
	"net"
	"strings"
	"time"

	"plughost/domain/plugin"
	"plughost/server"
)

// renewalMargin is past the time at which ACME clients renew.
const renewalMargin = 14 * 24 * time.Hour

// Settings judges what a host started from this shell would take. invalid is why they did not load, or nil.
func Settings(config server.Config, file string, invalid error, running bool) []plugin.Finding {
	if invalid != nil {
		return []plugin.Finding{plugin.Fault("Settings", invalid.Error(), "Correct that setting. `plughost serve --help` describes each.")}
	}
	findings := []plugin.Finding{plugin.Sound("Settings", cmp.Or(file, "There is no configuration file."))}
	if config.PagesAreOff() {
		findings = append(findings, plugin.Note("Pages", "Plugins' settings pages, panels and views are off: a team's host needs a separate domain for them.",
			"Set pages-domain to a registrable domain other than the public URL's, whose subdomains all lead to the host."))
	}
	if !running {
		if listener, err := net.Listen("tcp", config.Addr); err != nil {
			findings = append(findings, plugin.Note("Address", err.Error(), "Stop the program that has it, or choose another with --addr."))
		} else {
			_ = listener.Close()
		}
	}
	if config.ServesTLS() {
		return append(findings, certificate(config))
	}
	name, _, _ := net.SplitHostPort(config.Addr) // it is valid
	if !plugin.IsLoopback(name) && !strings.HasPrefix(strings.ToLower(config.PublicURL), "https:") {
		findings = append(findings, plugin.Note("Address", config.Addr+" takes plain HTTP from other machines: tokens can be read on the way, and secrets are refused.",
			"Set tls-cert and tls-key, or put the host behind a proxy and set an https public-url."))
	}
	return findings
}

func certificate(config server.Config) plugin.Finding {
	const name, renew = "Certificate", "Replace the files of tls-cert and tls-key. The host needs no restart."
	pair, err := config.TLS.Load()
	if err != nil {
		return plugin.Fault(name, err.Error(), renew)
	}
	end := pair.Leaf.NotAfter
	switch detail := fmt.Sprintf("It is valid until %s.", end.Format(time.DateOnly)); {
	case time.Now().After(end):
		return plugin.Fault(name, fmt.Sprintf("It expired on %s.", end.Format(time.DateOnly)), renew)
	case time.Until(end) < renewalMargin:
		return plugin.Note(name, detail, renew)
	default:
		return plugin.Sound(name, detail)
	}
}
