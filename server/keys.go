package server

import (
	"context"
	"os"
	"sync"
	"time"

	"plughost/domain/permission"
	"plughost/server/datadir"
)

// tokenRetry is the time between a node's attempts to replace its command-line token.
const tokenRetry = time.Second

// wireOwnerToken keeps a working token where the CLI looks for it.
func (h *Host) wireOwnerToken(ctx context.Context, authority *permission.Authority, dir datadir.Dir) error {
	file := permission.TokenFile{
		Name: "command line",
		Read: func() string {
			value, _ := dir.Read(datadir.OwnerToken)
			return value
		},
		Write: func(value string) error { return dir.Write(datadir.OwnerToken, value) },
	}
	if h.services.link == nil {
		return authority.EnsureCommandLineToken(ctx, file)
	}
	if machine, err := os.Hostname(); err == nil {
		file.Name += " on " + machine
	}
	own, err := authority.ClaimNodeToken(ctx, file, true)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var keeping sync.WaitGroup
	keeping.Go(func() { h.keepNodeToken(ctx, authority, file, own) })
	h.onClose(keeping.Wait)
	h.onClose(stop)
	return nil
}

// keepNodeToken claims a token again after a revocation or an outage. It sweeps nothing then: other nodes may not be back yet.
func (h *Host) keepNodeToken(ctx context.Context, authority *permission.Authority, file permission.TokenFile, own permission.NodeToken) {
	for {
		select {
		case <-own.Lost():
		case <-own.Token.Revoked():
		case <-ctx.Done():
			return
		}
		own.Release()
		for {
			// Only a node that has joined again is sure that its old connection holds nothing.
			err := h.services.link.AwaitCurrent(ctx)
			if err == nil {
				own, err = authority.ClaimNodeToken(ctx, file, false)
			}
			if err == nil {
				break
			}
			select {
			case <-time.After(tokenRetry):
				h.services.log.Warn("could not keep the command line's token", "error", err)
			case <-ctx.Done():
				return
			}
		}
	}
}
