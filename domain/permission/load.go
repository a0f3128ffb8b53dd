package permission

import (
	"sync/atomic"

	"plughost/domain/plugin"
)

const (
	// maxBytesOfToken holds 16 of the largest calls, or thousands of usual ones.
	maxBytesOfToken = 256 << 20
	// maxBytesOfHost lets a few tokens be at their limit at once.
	maxBytesOfHost = 4 * maxBytesOfToken
	// smallRequest is let in whatever else is held, so that a card can be answered and a call cancelled. Their number bounds these.
	smallRequest = 4 << 10
)

// Lane is a kind of request. Each has its own room, so that a token full of waiting calls can still answer their cards.
type Lane int

// The lanes.
const (
	Calls Lane = iota
	Management
	Following
)

var lanes = [...]struct {
	most int64
	name string
}{
	Calls:      {8000, "calls and MCP requests"},
	Management: {2000, "requests other than calls"},
	Following:  {2000, "WebSockets"},
}

// load is what a token has under way. It takes no lock, since every call passes it.
type load struct {
	open  [len(lanes)]atomic.Int64
	bytes atomic.Int64
	// ofHost counts the bytes of all tokens.
	ofHost *atomic.Int64
}

// Enter counts one more open request, or refuses it. Leave must follow a success.
func (t *Token) Enter(lane Lane) error {
	if t.load.open[lane].Add(1) > lanes[lane].most {
		t.Leave(lane)
		return plugin.Errorf(plugin.CodeRateLimited,
			"This token has %d %s open, which is the limit. This one was not executed.", lanes[lane].most, lanes[lane].name)
	}
	return nil
}

// Leave undoes Enter.
func (t *Token) Leave(lane Lane) { t.load.open[lane].Add(-1) }

// Hold raises the bytes that one request holds from held to wanted, or refuses and changes nothing. Release must follow.
func (t *Token) Hold(held, wanted int64) error {
	more := chargeFor(wanted) - chargeFor(held)
	if more == 0 {
		return nil
	}
	own, all := t.load.bytes.Add(more), t.load.ofHost.Add(more)
	if own <= maxBytesOfToken && all <= maxBytesOfHost {
		return nil
	}
	t.giveBack(more)
	whose, limit := "This token's", maxBytesOfToken
	if own <= maxBytesOfToken {
		whose, limit = "The host's", maxBytesOfHost
	}
	return plugin.Errorf(plugin.CodeRateLimited, "%s open requests may hold %d MiB in all. This one does not fit, and was not executed.", whose, limit>>20)
}

// Release gives back what one request holds.
func (t *Token) Release(held int64) {
	if charge := chargeFor(held); charge > 0 {
		t.giveBack(charge)
	}
}

func (t *Token) giveBack(bytes int64) {
	t.load.bytes.Add(-bytes)
	t.load.ofHost.Add(-bytes)
}

func chargeFor(size int64) int64 {
	if size <= smallRequest {
		return 0
	}
	return size
}
