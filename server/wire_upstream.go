package server

import (
	"context"

	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/setup"
	"plughost/server/upstream"
)

// wireUpstream returns what connects to a seat's MCP server. The process that it returns is a plugin.Connection.
func (h *Host) wireUpstream() func(context.Context, plugin.Launch) (plugin.Process, error) {
	s := &h.services
	return upstream.New(upstream.Config{
		Accounts: currentAccounts{s.accounts, s.edge.Authority}, Native: s.native, Outside: s.outside,
		Path: h.config.ServerPath, StartTimeout: h.config.ServerStartTimeout, Version: h.config.Version,
	}).Connect
}

// currentAccounts also holds for the requests that a connection makes by itself, which pass no gate.
type currentAccounts struct {
	*setup.Accounts
	authority *permission.Authority
}

func (a currentAccounts) ServerToken(ctx context.Context, seat plugin.Seat) (string, error) {
	if err := a.authority.RequireCurrent(ctx); err != nil {
		return "", err
	}
	return a.Accounts.ServerToken(ctx, seat)
}
