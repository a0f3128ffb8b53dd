package registry

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/plugin"
)

// What is kept of one plugin's output; the host's own log has all of it.
const (
	maxLogLines = 1000
	maxLogBytes = 512 << 10
)

// LogLine is one thing that a plugin printed, or that the host says of its process.
type LogLine struct {
	Seq   int64     `json:"seq"`
	At    time.Time `json:"at"`
	Level string    `json:"level"`
	Text  string    `json:"text"`
}

// Logs keeps each plugin's latest lines in memory, across its restarts.
type Logs struct {
	mu     sync.Mutex
	seq    int64
	tails  map[pluginKey]*tail
	closed chan struct{}
	hub    *event.Hub
	link   cluster.Link
}

type logNews struct {
	PluginID string `json:"pluginId"`
}

type pluginKey struct {
	user     plugin.UserID
	pluginID string
}

type tail struct {
	lines []LogLine
	bytes int
	// grew, if a reader has made it, is closed by the next line.
	grew chan struct{}
	// read is set from a read until the next line, which is announced. So a plugin
	// causes no more events than its log has reads, and none while nobody looks.
	read bool
}

// NewLogs returns logs that forget a plugin when it is uninstalled.
func NewLogs(changes *event.Changes) *Logs {
	l := &Logs{tails: map[pluginKey]*tail{}, closed: make(chan struct{})}
	changes.Subscribe(func(change event.Change) {
		if change.Reason == event.Uninstall {
			l.mu.Lock()
			defer l.mu.Unlock()
			maps.DeleteFunc(l.tails, func(key pluginKey, _ *tail) bool { return key.pluginID == change.PluginID })
		}
	})
	return l
}

// AnnounceTo has plugin.log published there. It may be called only while the host is being wired.
func (l *Logs) AnnounceTo(hub *event.Hub) { l.hub = hub }

func (l *Logs) tail(user plugin.UserID, pluginID string) *tail {
	key := pluginKey{user, pluginID}
	if l.tails[key] == nil {
		l.tails[key] = &tail{}
	}
	return l.tails[key]
}

// Add keeps a line. It does not block.
func (l *Logs) Add(user plugin.UserID, pluginID, level, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.seq++; l.link != nil {
		l.seq = max(l.seq, time.Now().UnixMicro())
	}
	t := l.tail(user, pluginID)
	t.lines, t.bytes = append(t.lines, LogLine{l.seq, time.Now().UTC(), level, text}), t.bytes+len(text)
	for len(t.lines) > maxLogLines || (t.bytes > maxLogBytes && len(t.lines) > 1) {
		t.lines, t.bytes = t.lines[1:], t.bytes-len(t.lines[0].Text)
	}
	if t.grew != nil {
		close(t.grew)
		t.grew = nil
	}
	if t.read && l.hub != nil {
		l.hub.Publish(user, "plugin.log", logNews{pluginID})
	}
	t.read = false
}

// Read returns the lines after a Seq, waiting up to wait for a first one, and the Seq to go on from.
func (l *Logs) Read(ctx context.Context, user plugin.UserID, pluginID string, after int64, wait time.Duration) ([]LogLine, int64) {
	q := logQuery{User: user, PluginID: pluginID, After: after}
	if l.link != nil {
		return l.readAll(ctx, q, wait)
	}
	l.mu.Lock()
	if after > l.seq {
		q.After = 0 // The reader's place is from before the host restarted.
	}
	l.mu.Unlock()
	if wait > 0 {
		patient, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		l.await(patient, q)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	q.Until = l.seq
	return l.lines(q), l.seq
}

// await returns the latest Seq of any plugin, once this one has a line after q.After or ctx has ended.
func (l *Logs) await(ctx context.Context, q logQuery) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t := l.tail(q.User, q.PluginID); len(t.lines) == 0 || t.lines[len(t.lines)-1].Seq <= q.After {
		if t.grew == nil {
			t.grew = make(chan struct{})
		}
		grew := t.grew
		l.mu.Unlock()
		select {
		case <-grew:
		case <-ctx.Done():
		case <-l.closed:
		}
		l.mu.Lock()
	}
	return l.seq
}

// lines runs under l.mu.
func (l *Logs) lines(q logQuery) []LogLine {
	t := l.tail(q.User, q.PluginID)
	t.read = true
	return slices.DeleteFunc(slices.Clone(t.lines), func(line LogLine) bool { return line.Seq <= q.After || line.Seq > q.Until })
}

// Forget drops all of a user's lines.
func (l *Logs) Forget(user plugin.UserID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.tails, func(key pluginKey, _ *tail) bool { return key.user == user })
}

// Close ends every wait. It is called once.
func (l *Logs) Close() { close(l.closed) }
