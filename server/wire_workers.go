package server

func (h *Host) wireWorkers() {}
