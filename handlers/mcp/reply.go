package mcp

import (
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/handlers/edge"
)

const (
	// heartbeat is well inside every client's limit on the first byte and on silence.
	heartbeat = 10 * time.Second
	// progressGap bounds what a chatty plugin can make the host send.
	progressGap = 100 * time.Millisecond
)

// reply answers one call: as plain JSON if it ends before there is anything else to say, and
// otherwise as an event stream with progress. A timer's goroutine writes the progress, so whoever
// reports it is never held up by the client.
type reply struct {
	w             http.ResponseWriter
	progressToken jsontext.Value
	timer         *time.Timer

	news    sync.Mutex
	note    string
	due     bool
	sentAt  time.Time
	stopped bool

	writing   sync.Mutex
	streaming bool
	closed    bool
	count     int
}

func newReply(w http.ResponseWriter, progressToken jsontext.Value) *reply {
	r := &reply{w: w, progressToken: progressToken}
	r.news.Lock()
	defer r.news.Unlock()
	r.timer = time.AfterFunc(heartbeat, r.beat)
	return r
}

func (r *reply) progress(note string) {
	r.news.Lock()
	defer r.news.Unlock()
	r.note = note
	if !r.due && !r.stopped {
		r.due = true
		r.timer.Reset(time.Until(r.sentAt.Add(progressGap)))
	}
}

func (r *reply) beat() {
	r.writing.Lock()
	defer r.writing.Unlock()
	if r.closed {
		return
	}
	r.news.Lock()
	note := r.note
	r.due, r.sentAt = false, time.Now()
	r.timer.Reset(heartbeat)
	r.news.Unlock()

	if !r.streaming {
		r.streaming = true
		r.w.Header().Set("Content-Type", "text/event-stream")
		r.w.Header().Set("Cache-Control", "no-cache, no-transform")
		r.w.Header().Set("X-Accel-Buffering", "no")
	}
	if isID(r.progressToken) {
		r.count++
		r.event(progressNotification(r.progressToken, r.count, note))
	} else {
		_, _ = r.w.Write([]byte(": waiting\n\n"))
	}
	_ = http.NewResponseController(r.w).Flush()
}

func progressNotification(token jsontext.Value, count int, note string) []byte {
	type params struct {
		Token    jsontext.Value `json:"progressToken"`
		Progress int            `json:"progress"`
		Message  string         `json:"message,omitzero"`
	}
	// The token was valid when it was read, and invalid UTF-8 is allowed for, so this encodes.
	notification, _ := json.Marshal(map[string]any{
		"jsonrpc": "2.0", "method": "notifications/progress", "params": params{token, count, note},
	}, jsontext.AllowInvalidUTF8(true))
	return notification
}

func (r *reply) event(data []byte) {
	_, _ = r.w.Write([]byte("event: message\ndata: "))
	_, _ = r.w.Write(data)
	_, _ = r.w.Write([]byte("\n\n"))
}

// send writes the response, which has no line break in it. Nothing follows it.
func (r *reply) send(response []byte) {
	r.close()
	if r.streaming {
		r.event(response)
	} else {
		edge.WriteJSON(r.w, http.StatusOK, response)
	}
}

// close waits for a heartbeat that is being written, and allows no other.
func (r *reply) close() {
	r.writing.Lock()
	defer r.writing.Unlock()
	r.closed = true
	r.news.Lock()
	defer r.news.Unlock()
	r.stopped = true
	r.timer.Stop()
}
