package server

import (
	"context"

	"plughost/domain/permission"
	"plughost/server/datadir"
)

// ensureOwnerToken keeps a working token where the CLI looks for it.
func ensureOwnerToken(ctx context.Context, authority *permission.Authority, dir datadir.Dir) error {
	value, _ := dir.Read(datadir.OwnerToken)
	if token, err := authority.Authenticate(value); err == nil && token.CommandLine {
		return nil
	}
	value, err := authority.ReplaceCommandLineToken(ctx)
	if err != nil {
		return err
	}
	return dir.Write(datadir.OwnerToken, value)
}
