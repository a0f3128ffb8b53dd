package broker

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// complaintLife is how long a line of stderr counts as the likely cause of an exit.
const complaintLife = 5 * time.Second

// log takes text that has been redacted.
func (w *worker) log(level, text string) {
	if w.host.workers.output.Allow(w.host) {
		w.host.Log(level, text)
	}
}

func (w *worker) printed(line string) { w.log("info", w.host.workers.given.redactLine(line)) }

// complaint is the line of stderr that best says what went wrong lately.
type complaint struct {
	text string
	at   time.Time
	// thrown marks an exception's own line, which Node follows with a trace and its version.
	thrown bool
}

func (c *complaint) recent() bool { return c != nil && time.Since(c.at) < complaintLife }

func (w *worker) complained(line string) {
	line = w.host.workers.given.redactLine(line)
	w.log("warn", line)
	name, _, _ := strings.Cut(line, " ")
	next := &complaint{text: line, at: time.Now(), thrown: strings.HasSuffix(strings.TrimSuffix(name, ":"), "Error")}
	if last := w.complaint.Load(); next.thrown || !last.recent() || !last.thrown {
		w.complaint.Store(next)
	}
}

func (w *worker) lastWords() string {
	if last := w.complaint.Load(); last.recent() {
		return " It printed: " + last.text
	}
	return ""
}

// workerEvent is a message to the entry script's listeners.
type workerEvent struct {
	Name    string         `json:"name"`
	State   string         `json:"state,omitzero"`
	Message string         `json:"message,omitzero"`
	Method  string         `json:"method,omitzero"`
	Params  jsontext.Value `json:"params,omitzero"`
	// Entry is empty for the main script.
	Entry string `json:"entry,omitzero"`
	At    int64  `json:"ts"`
}

func (w *worker) notified(method string, params jsontext.Value) {
	given := &w.host.workers.given
	params, err := given.redactJSON(params)
	if err != nil {
		w.log("warn", err.Error())
		return
	}
	w.send(workerEvent{Name: "node-notification", Method: given.redactLine(method), Params: params})
}

func (w *worker) announce(state, message string) {
	w.send(workerEvent{Name: "node-status", State: state, Message: message})
}

func (w *worker) send(event workerEvent) {
	if event.At = time.Now().UnixMilli(); w.script != w.host.scope.Plugin.Manifest.Workers.Entry {
		event.Entry = w.script
	}
	if message, err := json.Marshal(event, jsontext.AllowInvalidUTF8(true)); err == nil {
		w.host.seat.Send("event", message)
	}
}
