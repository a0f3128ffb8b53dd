package event

import (
	"time"

	"plughost/domain/plugin"
)

// hintPause keeps a busy host from making its clients fetch more often than a person can read.
const hintPause = time.Second

// hint is an event with no data, for owners only, which means "fetch again".
type hint struct {
	user      plugin.UserID
	eventType string
	// everywhere is set if the other nodes do not learn of the cause by themselves.
	everywhere bool
}

// AuditChanged tells the user's owners that entries may have been committed to the audit log.
func (h *Hub) AuditChanged(user plugin.UserID) { h.hint(hint{user, "audit.changed", true}) }

// hint sends the first at once, and one more for all that follow within the pause. Without a listener it starts nothing.
func (h *Hub) hint(key hint) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, pausing := h.hintsDue[key]; pausing {
		h.hintsDue[key] = true
	} else {
		h.sendHint(key)
	}
}

// sendHint runs under h.mu.
func (h *Hub) sendHint(key hint) {
	if key.user != "" && !h.Watched(key.user) {
		return
	}
	e := &Event{Type: key.eventType, Data: struct{}{}}
	if h.deliver(key.user, e); key.everywhere {
		h.passOn(key.user, e)
	}
	if h.hintsDue == nil {
		h.hintsDue = map[hint]bool{}
	}
	h.hintsDue[key] = false
	time.AfterFunc(hintPause, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		due := h.hintsDue[key]
		if delete(h.hintsDue, key); due {
			h.sendHint(key)
		}
	})
}
