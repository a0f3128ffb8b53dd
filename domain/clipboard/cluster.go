package clipboard

import (
	"context"
	"slices"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// A text stays on the node where it was written. It may be a call's argument, so it travels only directly.
const (
	askText    cluster.Question[plugin.UserID, written]   = "clipboard.text"
	askHistory cluster.Question[plugin.UserID, []written] = "clipboard.history"
	askClear   cluster.Question[plugin.UserID, struct{}]  = "clipboard.clear"
)

// Join makes one clipboard of every node's.
func (c *Clipboard) Join(link cluster.Link) {
	c.link = link
	askText.Answer(link, func(_ context.Context, user plugin.UserID) (written, error) { return c.here(user).last, nil })
	askHistory.Answer(link, func(_ context.Context, user plugin.UserID) ([]written, error) {
		return withinLimits(c.here(user).history, time.Now()), nil
	})
	askClear.Answer(link, func(_ context.Context, user plugin.UserID) (struct{}, error) {
		c.Forget(user)
		return struct{}{}, nil
	})
}

// merged puts several nodes' histories in one order, in which a repeat only renews its entry.
func merged(histories [][]written) []written {
	all := slices.Concat(histories...)
	slices.SortStableFunc(all, func(a, b written) int { return b.At.Compare(a.At) })
	return slices.CompactFunc(all, func(a, b written) bool { return a.Text == b.Text })
}
