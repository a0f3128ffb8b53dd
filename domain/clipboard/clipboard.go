// Package clipboard is the clipboard that one user's plugins share. It lives in memory, holds only
// what plugins wrote or the user handed over, and never reads the machine's own.
package clipboard

import (
	"context"
	"slices"
	"sync"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

const (
	// maxTextBytes bounds what every connected client is sent.
	maxTextBytes = 1 << 20

	// The format's limits on the history.
	maxEntries    = 500
	maxEntryBytes = 100 << 10
	maxAge        = 30 * 24 * time.Hour
	// maxHistoryBytes lets a script hold the whole history, which is only ever read whole.
	maxHistoryBytes = 8 << 20
)

// Entry is one text of the history.
type Entry struct {
	Type       string `json:"type"`
	Text       string `json:"text"`
	CapturedAt string `json:"capturedAt"`
}

// Clipboard is ready as its zero value. Its methods may run concurrently.
type Clipboard struct {
	link cluster.Link

	mu    sync.Mutex
	users map[plugin.UserID]contents
}

type written struct {
	Text string
	At   time.Time
}

type contents struct {
	last    written
	history []written // newest first; replaced and never changed
}

func (c *Clipboard) here(user plugin.UserID) contents {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.users[user]
}

// Text returns what was last written.
func (c *Clipboard) Text(ctx context.Context, user plugin.UserID) string {
	return slices.MaxFunc(append(askText.Gather(ctx, c.link, user), c.here(user).last), func(a, b written) int { return a.At.Compare(b.At) }).Text
}

// History returns the entries, newest first.
func (c *Clipboard) History(ctx context.Context, user plugin.UserID, now time.Time) (entries []Entry) {
	for _, w := range withinLimits(merged(append(askHistory.Gather(ctx, c.link, user), c.here(user).history)), now) {
		entries = append(entries, Entry{Type: "text", Text: w.Text, CapturedAt: w.At.UTC().Format(plugin.ScriptTime)})
	}
	return entries
}

// Write replaces the text. It enters the history unless it is empty or too long for that; a repeat only renews its entry.
func (c *Clipboard) Write(user plugin.UserID, text string, now time.Time) error {
	if len(text) > maxTextBytes {
		return plugin.Errorf(plugin.CodeTooLarge, "The text is %d bytes; the clipboard takes %d.", len(text), maxTextBytes)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	history := c.users[user].history
	if text != "" && len(text) <= maxEntryBytes {
		if len(history) > 0 && history[0].Text == text {
			history = history[1:]
		}
		history = slices.Concat([]written{{text, now}}, history)
	}
	if c.users == nil {
		c.users = map[plugin.UserID]contents{}
	}
	c.users[user] = contents{written{text, now}, withinLimits(history, now)}
	return nil
}

// Clear forgets the text and the history.
func (c *Clipboard) Clear(ctx context.Context, user plugin.UserID) {
	c.Forget(user)
	askClear.Gather(ctx, c.link, user)
}

// Forget is Clear for this node alone.
func (c *Clipboard) Forget(user plugin.UserID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.users, user)
}

func withinLimits(history []written, now time.Time) []written {
	size := 0
	for i, entry := range history {
		if size += len(entry.Text); i == maxEntries || size > maxHistoryBytes || now.Sub(entry.At) > maxAge {
			return slices.Clone(history[:i])
		}
	}
	return history
}
