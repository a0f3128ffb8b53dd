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

// Join makes what is granted on one node hold on all.
func (g *Grants) Join(link cluster.Link) {
	g.link = link
	link.Follow("grants", g.reload)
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

func (g *Grants) reload(ctx context.Context, write cluster.Write) error {
	changed, err := g.readAgain(ctx, write.User)
	for user := range changed {
		g.changes.Publish(event.Change{Reason: event.Grants, User: user})
	}
	return err
}

// readAgain returns whose lasting grants were not what is stored.
func (g *Grants) readAgain(ctx context.Context, user plugin.UserID) (map[plugin.UserID]bool, error) {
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
	changed := map[plugin.UserID]bool{}
	for grant, difference := range balance {
		if difference != 0 {
			changed[grant.User] = true
		}
	}
	return changed, nil
}
