package server

import (
	"net/netip"

	"plughost/handlers/pages"
)

func (h *Host) wirePages(listening netip.AddrPort) error {
	h.services.sites = &pages.Sites{}
	return nil
}
