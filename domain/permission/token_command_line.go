package permission

import (
	"context"
	"errors"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// TokenFile is where the CLI beside a host finds its token.
type TokenFile struct {
	// Name is what the token is listed as.
	Name  string
	Read  func() string
	Write func(value string) error
}

// stored returns nil unless the file holds a command line's token that works.
func (a *Authority) stored(file TokenFile) *Token {
	if t, err := a.Authenticate(file.Read()); err == nil && t.CommandLine {
		return t
	}
	return nil
}

func (a *Authority) issueTo(ctx context.Context, file TokenFile) (*Token, error) {
	t, value, err := a.Issue(ctx, Token{User: plugin.LocalUser, Name: file.Name, Role: Owner, CommandLine: true})
	if err != nil {
		return nil, err
	}
	if err := file.Write(value); err != nil {
		return nil, errors.Join(err, a.revoke(ctx, t))
	}
	return t, nil
}

// EnsureCommandLineToken keeps a working token in the file of a personal install, and revokes the one that was lost.
func (a *Authority) EnsureCommandLineToken(ctx context.Context, file TokenFile) error {
	if a.stored(file) != nil {
		return nil
	}
	for _, t := range a.Tokens(plugin.LocalUser) {
		if t.CommandLine {
			if err := a.revoke(ctx, t); err != nil {
				return err
			}
		}
	}
	_, err := a.issueTo(ctx, file)
	return err
}

// NodeToken is one node's command-line token. The node holds a lock on it, which tells it from those of nodes that are gone.
type NodeToken struct {
	Token *Token
	cluster.Lock
}

// ClaimNodeToken is EnsureCommandLineToken for a node. With sweep, it revokes those that no node holds.
func (a *Authority) ClaimNodeToken(ctx context.Context, file TokenFile, sweep bool) (own NodeToken, err error) {
	// Or a sweep could come between another node's new token and its lock.
	turn, err := a.link.Lock(ctx, "command-line tokens")
	if err != nil {
		return own, err
	}
	defer turn.Release()
	if err := a.reloadTokens(ctx, cluster.Write{User: plugin.LocalUser}); err != nil {
		return own, err
	}
	if own.Token = a.stored(file); own.Token != nil {
		own.Lock, err = a.tryHold(ctx, own.Token)
	}
	// A copied data directory names a token that another node holds.
	for err == nil && own.Lock == nil {
		if own.Token, err = a.issueTo(ctx, file); err == nil {
			own.Lock, err = a.tryHold(ctx, own.Token)
		}
	}
	if err == nil && sweep {
		if err = a.revokeUnheld(ctx); err != nil {
			own.Release()
		}
	}
	return own, err
}

func (a *Authority) tryHold(ctx context.Context, t *Token) (cluster.Lock, error) {
	return a.link.TryLock(ctx, "command-line token", t.ID)
}

func (a *Authority) revokeUnheld(ctx context.Context) error {
	for _, t := range a.Tokens(plugin.LocalUser) {
		if !t.CommandLine {
			continue
		}
		unheld, err := a.tryHold(ctx, t)
		if unheld != nil {
			err = a.revoke(ctx, t)
			unheld.Release()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
