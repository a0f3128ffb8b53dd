// Package clipboard is the clipboard that one user's plugins share. It lives in memory, holds only
// what plugins wrote or the user handed over, and never reads the machine's own.
package clipboard

import (
	"slices"
	"sync"
	"time"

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

	at time.Time
}

// Clipboard is ready as its zero value. Its methods may run concurrently.
type Clipboard struct {
	mu    sync.Mutex
	users map[plugin.UserID]contents
}

type contents struct {
	text    string
	history []Entry // newest first; replaced and never changed
}

// Text returns what was last written.
func (c *Clipboard) Text(user plugin.UserID) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.users[user].text
}

// History returns the entries, newest first.
func (c *Clipboard) History(user plugin.UserID, now time.Time) []Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return withinLimits(c.users[user].history, now)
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
		history = slices.Concat([]Entry{{Type: "text", Text: text, CapturedAt: now.UTC().Format(plugin.ScriptTime), at: now}}, history)
	}
	if c.users == nil {
		c.users = map[plugin.UserID]contents{}
	}
	c.users[user] = contents{text, withinLimits(history, now)}
	return nil
}

// Clear forgets the text and the history.
func (c *Clipboard) Clear(user plugin.UserID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.users, user)
}

func withinLimits(history []Entry, now time.Time) []Entry {
	size := 0
	for i, entry := range history {
		if size += len(entry.Text); i == maxEntries || size > maxHistoryBytes || now.Sub(entry.at) > maxAge {
			return slices.Clone(history[:i])
		}
	}
	return history
}
