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
	s.sites = pages.NewSites(s.origin, s.registry, s.contributions, s.files, origins)
	h.onClose(s.sites.Close)
	return nil
}
