package media

import (
	"context"
	"slices"

	"plughost/domain/permission"
)

// CheckCeiling returns ErrNotFound for media that belongs only to plugins beyond the token's reach.
// A hash is no secret: whoever can guess a file's bytes has it.
func (l *Library) CheckCeiling(ctx context.Context, token *permission.Token, blob Blob) error {
	if len(token.Ceiling.Plugins) == 0 {
		return nil
	}
	holders, err := l.Store.Holders(ctx, token.User, blob.Hash)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(holders, token.Ceiling.Allows):
		return nil
	case len(holders) > 0 || blob.Private:
		return ErrNotFound
	}
	return nil // The media tool made it, for no plugin.
}
