package server

import "context"

func (h *Host) wireDesk(ctx context.Context) error { return nil }
