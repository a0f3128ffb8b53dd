package server

import "plughost/domain/ui"

func (h *Host) wireUI() { h.services.ui = &ui.Service{} }
