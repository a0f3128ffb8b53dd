package mcp

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/cluster"
)

const (
	// maxOpenRounds bounds the calls that one token can leave waiting for input. The oldest gives way.
	maxOpenRounds = 256
	// roundLife is as long as a person is waited for elsewhere.
	roundLife = 10 * time.Minute
)

// rounds holds the calls that were answered with input_required, until each is repeated once.
type rounds struct {
	// link is nil on a host of one node.
	link cluster.Link

	mu      sync.Mutex
	byToken map[string][]*openRound
}

// openRound is either a call that is kept, or the link of a card that a call was not held for.
type openRound struct {
	kept *keptCall
	link string

	state   string
	subject [sha256.Size]byte
	taken   chan struct{}
}

// subjectOf tells a call from any other, however a client orders and spaces it when it repeats it.
func subjectOf(in invocation) [sha256.Size]byte {
	subject := fmt.Appendf(nil, "%q %q %q %q", in.from.caller.SessionID, in.from.pluginID, in.exchange.message.Method, in.name)
	for _, part := range [...]jsontext.Value{in.raw, in.input.GhostID, in.input.Tool, in.input.Args} {
		// One that cannot be put in order is compared as it is.
		part = part.Clone()
		_ = part.Canonicalize()
		subject = append(append(subject, 0), part...)
	}
	return sha256.Sum256(subject)
}

// open returns the state with which the client can take up the round.
func (t *rounds) open(in invocation, round *openRound) string {
	tokenID := in.from.caller.Token.ID
	round.state, round.subject = cluster.Sign(t.link, rand.Text()), subjectOf(in)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byToken == nil {
		t.byToken = map[string][]*openRound{}
	}
	if len(t.byToken[tokenID]) == maxOpenRounds {
		t.remove(tokenID, 0).abandon()
	}
	t.byToken[tokenID] = append(t.byToken[tokenID], round)
	round.taken = make(chan struct{})
	revoked := in.from.caller.Token.Revoked()
	go func() {
		select {
		case <-round.taken:
			return
		case <-revoked:
		case <-time.After(roundLife):
		}
		t.take(tokenID, round.state, round.subject).abandon()
	}()
	return round.state
}

// take returns a round once, and only to the token and for the call that it was opened for.
func (t *rounds) take(tokenID, state string, subject [sha256.Size]byte) *openRound {
	t.mu.Lock()
	defer t.mu.Unlock()
	at := slices.IndexFunc(t.byToken[tokenID], func(round *openRound) bool { return round.state == state && round.subject == subject })
	if at < 0 {
		return nil
	}
	return t.remove(tokenID, at)
}

func (t *rounds) remove(tokenID string, at int) *openRound {
	round := t.byToken[tokenID][at]
	close(round.taken)
	if t.byToken[tokenID] = slices.Delete(t.byToken[tokenID], at, at+1); len(t.byToken[tokenID]) == 0 {
		delete(t.byToken, tokenID)
	}
	return round
}

func (r *openRound) abandon() {
	if r != nil && r.kept != nil {
		r.kept.cancel()
	}
}
