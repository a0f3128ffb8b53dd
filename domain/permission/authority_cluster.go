package permission

import (
	"context"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// Join keeps tokens and sessions as other nodes leave them.
func (a *Authority) Join(link cluster.Link) {
	a.link = link
	link.FollowAhead("tokens", a.reloadTokens)
	link.Follow("sessions", a.reloadSessions)
}

// IsCurrent reports whether memory can be trusted: a node may have missed a revocation. A personal install never has.
func (a *Authority) IsCurrent() bool { return a.link == nil || a.link.IsCurrent() }

// RequireCurrent is cluster.Link.Current.
func (a *Authority) RequireCurrent(ctx context.Context) error {
	if a.link == nil {
		return nil
	}
	return a.link.Current(ctx)
}

// OutlastOutage is RequireCurrent for what has waited already, and would rather wait for the database than start again.
func (a *Authority) OutlastOutage(ctx context.Context) error {
	if a.IsCurrent() {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, cluster.ShortOutage, cluster.ErrOutOfTouch)
	defer cancel()
	return a.link.AwaitCurrent(ctx)
}

// Settle is cluster.Link.Settle.
func (a *Authority) Settle(ctx context.Context) {
	if a.link != nil {
		a.link.Settle(ctx)
	}
}

// SentCaller is a Caller on its way to another node.
type SentCaller struct {
	Token              Hash
	SessionID, Channel string
}

// Sent is undone by Receive.
func (c Caller) Sent() SentCaller { return SentCaller{c.Token.Hash, c.SessionID, c.Channel} }

// Receive returns the caller that another node has sent, unless its token has ended.
func (a *Authority) Receive(sent SentCaller) (Caller, error) {
	token, err := a.TokenWithHash(sent.Token)
	return Caller{Token: token, SessionID: sent.SessionID, Channel: sent.Channel}, err
}

// ofUser narrows a map to the user's entry. No user stands for all.
func ofUser[V any](all map[plugin.UserID]V, user plugin.UserID) map[plugin.UserID]V {
	if user == "" {
		return all
	}
	return map[plugin.UserID]V{user: all[user]}
}

// A reload holds a.writing while it reads, so that it cannot undo a write of this node's with what it read before.

func (a *Authority) reloadTokens(ctx context.Context, write cluster.Write) error {
	a.writing.Lock()
	defer a.writing.Unlock()
	stored, err := a.repo.Tokens(ctx, Filter{User: write.User, ID: write.Key})
	if err != nil {
		return err
	}
	exists := make(map[string]bool, len(stored))
	a.mu.Lock()
	for _, t := range stored {
		if exists[t.ID] = true; a.tokens[t.Hash] == nil {
			a.admit(t)
		}
	}
	a.mu.Unlock()
	for _, owned := range ofUser(a.tokensOf, write.User) {
		for id, t := range owned {
			if !exists[id] && (write.Key == "" || write.Key == id) {
				a.end(t)
			}
		}
	}
	return nil
}

func (a *Authority) reloadSessions(ctx context.Context, write cluster.Write) error {
	a.writing.Lock()
	defer a.writing.Unlock()
	stored, err := a.repo.Sessions(ctx, Filter{User: write.User, ID: write.Key})
	if err != nil {
		return err
	}
	gone := a.sessionsNamedBy(write)
	for _, s := range stored {
		delete(gone, s.ID)
		// One whose token is not known has just gone with it, or will be announced after it.
		if known := a.sessions[s.ID]; a.tokensOf[s.User][s.TokenID] != nil && (known == nil || *known != *s) {
			a.keepSession(s)
		}
	}
	for _, s := range gone {
		a.forgetSession(s)
	}
	return nil
}

func (a *Authority) sessionsNamedBy(write cluster.Write) map[string]*Session {
	named := map[string]*Session{}
	if write.Key != "" {
		if s := a.sessions[write.Key]; s != nil {
			named[s.ID] = s
		}
		return named
	}
	for _, owned := range ofUser(a.tokensOf, write.User) {
		for tokenID := range owned {
			for _, id := range a.sessionsOf[tokenID] {
				named[id] = a.sessions[id]
			}
		}
	}
	return named
}
