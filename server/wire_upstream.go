package server

import (
	"context"

	"plughost/domain/plugin"
	"plughost/server/upstream"
)

// wireUpstream returns what connects to a seat's MCP server. The process that it returns is a plugin.Connection.
func (h *Host) wireUpstream() func(context.Context, plugin.Launch) (plugin.Process, error) {
	s := &h.services
	return upstream.New(upstream.Config{
		Accounts: s.accounts, Native: s.native, Outside: s.outside,
		Path: h.config.ServerPath, StartTimeout: h.config.ServerStartTimeout, Version: h.config.Version,
	}).Connect
}
