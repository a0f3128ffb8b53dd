package permission

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/plugin"
)

// A node that misses a session's grant only asks again.
const (
	grantedForSession cluster.Topic[passingGrant] = "grants.session"
	channelEnded      cluster.Topic[string]       = "grants.channel_ended"
)

type passingGrant struct {
	User               plugin.UserID
	TokenID, SessionID string
	Rights             []Hash
}

// digest stands for a right between nodes, since its subject may be a path from a call's arguments.
func (r Right) digest() Hash { return sha256.Sum256(fmt.Appendf(nil, "%q", r)) }

// Join makes what is granted on one node hold on all. withdrawn hears of each root that another node has revoked.
func (g *Grants) Join(link cluster.Link, withdrawn func(user plugin.UserID, root string)) {
	g.link = link
	link.Follow("grants", func(ctx context.Context, write cluster.Write) error { return g.reload(ctx, write.User, withdrawn) })
	grantedForSession.Hear(link, g.hearGranted)
	channelEnded.Hear(link, func(_ cluster.Node, sessionKey string) { g.endPassing(sessionKey) })
}

func (g *Grants) tellGranted(session *Session, rights []Right) {
	if g.link == nil {
		return
	}
	grant := passingGrant{User: session.User, TokenID: session.TokenID, SessionID: session.ID}
	for _, r := range rights {
		grant.Rights = append(grant.Rights, r.digest())
	}
	grantedForSession.Tell(g.link, grant)
}

func (g *Grants) hearGranted(_ cluster.Node, grant passingGrant) {
	g.mu.Lock()
	held := g.rightsOf(&Session{User: grant.User, TokenID: grant.TokenID, ID: grant.SessionID})
	for _, digest := range grant.Rights {
		held.heard[digest] = time.Now()
	}
	g.mu.Unlock()
	g.changes.Publish(event.Change{Reason: event.Grants, User: grant.User})
}

func (g *Grants) reload(ctx context.Context, user plugin.UserID, withdrawn func(plugin.UserID, string)) error {
	changed, err := g.readAgain(ctx, user)
	users := map[plugin.UserID]bool{}
	for _, grant := range changed {
		if users[grant.User] = true; grant.Kind == GrantRoot && !g.Has(grant.Right, nil) {
			withdrawn(grant.User, grant.Subject)
		}
	}
	for user := range users {
		g.changes.Publish(event.Change{Reason: event.Grants, User: user})
	}
	return err
}

// readAgain returns the lasting grants that were only in memory, or only stored.
func (g *Grants) readAgain(ctx context.Context, user plugin.UserID) (changed []Grant, _ error) {
	g.writing.Lock()
	defer g.writing.Unlock()
	stored, err := g.repo.Grants(ctx, Filter{User: user})
	if err != nil {
		return nil, err
	}
	held := g.matching(user, anyGrant)
	g.apply(stored, held)
	balance := map[Grant]int{}
	for _, grant := range held {
		balance[grant]--
	}
	for _, grant := range stored {
		balance[grant]++
	}
	for grant, difference := range balance {
		if difference != 0 {
			changed = append(changed, grant)
		}
	}
	return changed, nil
}
