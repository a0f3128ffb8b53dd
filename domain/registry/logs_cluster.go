package registry

import (
	"cmp"
	"context"
	"slices"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// Each node keeps the lines of its own processes. They can hold a call's arguments, so they travel only directly.
const (
	askLines cluster.Question[logQuery, []LogLine] = "logs.read"
	awaitLog cluster.Question[logQuery, int64]     = "logs.await"
)

type logQuery struct {
	User     plugin.UserID
	PluginID string
	// The lines after After, up to Until, are meant.
	After, Until int64
}

// Join makes Read cover every node's lines. A Seq then follows the clock, so that all nodes' are in one order.
func (l *Logs) Join(link cluster.Link) {
	l.link = link
	askLines.Answer(link, func(_ context.Context, q logQuery) ([]LogLine, error) { return l.between(q), nil })
	awaitLog.Answer(link, func(ctx context.Context, q logQuery) (int64, error) { return l.await(ctx, q), nil })
}

func (l *Logs) readAll(ctx context.Context, q logQuery, wait time.Duration) ([]LogLine, int64) {
	if wait > 0 {
		q.Until = l.awaitAny(ctx, q, wait)
	}
	q.Until = max(q.Until, time.Now().UnixMicro())
	lines := slices.Concat(append(askLines.Gather(ctx, l.link, q), l.between(q))...)
	slices.SortStableFunc(lines, func(a, b LogLine) int { return cmp.Compare(a.Seq, b.Seq) })
	return lines[max(0, len(lines)-maxLogLines):], max(q.After, q.Until)
}

// awaitAny is await on whichever node answers first.
func (l *Logs) awaitAny(ctx context.Context, q logQuery, wait time.Duration) int64 {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	others := l.link.Others()
	first := make(chan int64, len(others)+1)
	go func() { first <- l.await(ctx, q) }()
	for _, node := range others {
		go func() {
			if seq, err := awaitLog.AskDirectly(ctx, l.link, node, q); err == nil {
				first <- seq
			}
		}()
	}
	return <-first
}

// between also gives every later line a Seq past Until, so that a reader misses none when the nodes' clocks differ.
func (l *Logs) between(q logQuery) []LogLine {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seq = max(l.seq, q.Until)
	return l.lines(q)
}
