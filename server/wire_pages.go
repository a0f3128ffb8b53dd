package server

import (
	"net/netip"

	"plughost/handlers/pages"
)

func (h *Host) wirePages(listening netip.AddrPort) error {
	s := &h.services
	origins, err := pages.NewOrigins(h.config.PagesDomain, s.edge.PublicURL, listening.Port())
	if err != nil {
		return err
	}
	origins.Off = h.config.PagesAreOff()
	s.sites = pages.NewSites(s.origin, s.registry, s.contributions, s.files, origins)
	h.onClose(s.sites.Close)
	return nil
}

// PagesAreOff reports whether this is a team's host with nowhere to serve plugins' pages.
func (c Config) PagesAreOff() bool {
	public, err := parsePublicURL(c.PublicURL)
	return c.Team() && err == nil && pages.OffForTeam(c.PagesDomain, public)
}
