package server

import "plughost/server/native"

func (h *Host) wireNative() error {
	h.services.native = &native.Launcher{}
	return nil
}
