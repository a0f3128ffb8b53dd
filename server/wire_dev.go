package server

func (h *Host) wireDev() {}
