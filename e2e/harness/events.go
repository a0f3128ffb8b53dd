package harness

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/coder/websocket"
)

// Events is a console's view: a WebSocket whose every message is held to openapi.yaml, and whose
// cards' revisions must only rise.
type Events struct {
	// Ended gives the error that ended the connection.
	Ended chan error

	host *Host
	conn *websocket.Conn

	mu      sync.Mutex
	all     []JSON
	taken   map[int]bool
	arrived chan struct{}
}

// Watch connects to /v1/events until the test ends.
func (c *Client) Watch() *Events {
	c.host.t.Helper()
	return c.WatchAt("/v1/events")
}

// WatchAt is Watch for a path with a query.
func (c *Client) WatchAt(path string) *Events {
	t := c.host.t
	t.Helper()
	conn, _, err := websocket.Dial(context.Background(), c.host.URL+path, &websocket.DialOptions{ //nolint:bodyclose // the library closes it
		HTTPHeader: http.Header{"Authorization": {"Bearer " + c.Token}}, HTTPClient: HTTPClient,
	})
	Must(t, err)
	conn.SetReadLimit(-1)
	e := &Events{Ended: make(chan error, 1), host: c.host, conn: conn, taken: map[int]bool{}, arrived: make(chan struct{}, 1)}
	var reader sync.WaitGroup
	reader.Go(func() { e.Ended <- e.read() })
	t.Cleanup(func() {
		_ = conn.CloseNow()
		reader.Wait()
	})
	return e
}

func (e *Events) read() error {
	schema := Contract().Components.Schemas["Event"].Value
	revisions := map[string]int64{}
	for {
		_, message, err := e.conn.Read(context.Background())
		if err != nil {
			return err
		}
		_, _ = e.host.seen.Write(message)
		var value any
		if err := json.Unmarshal(message, &value); err != nil || schema.VisitJSON(value) != nil {
			e.host.t.Errorf("an event breaks the contract: %s", message)
		}
		event := Parse(string(message))
		if id, revision := event.Text("data.requestId"), event.Get("data.revision"); revision.Exists() {
			if revision.Int() <= revisions[id] {
				e.host.t.Errorf("a revision did not rise: %s", message)
			}
			revisions[id] = revision.Int()
		}
		e.mu.Lock()
		e.all = append(e.all, event)
		e.mu.Unlock()
		select {
		case e.arrived <- struct{}{}:
		default:
		}
	}
}

// Next waits for the first event of that type, not yet returned, whose data has those texts at those paths.
func (e *Events) Next(eventType string, pathsAndTexts ...string) JSON {
	e.host.t.Helper()
	for i := 0; ; {
		all := e.All()
		for ; i < len(all); i++ {
			data := JSON{all[i].Get("data")}
			if !e.taken[i] && all[i].Text("type") == eventType && matches(data, pathsAndTexts) {
				e.taken[i] = true
				return data
			}
		}
		Await(e.host.t, e.arrived)
	}
}

func matches(data JSON, pathsAndTexts []string) bool {
	for i := 0; i < len(pathsAndTexts); i += 2 {
		if data.Text(pathsAndTexts[i]) != pathsAndTexts[i+1] {
			return false
		}
	}
	return true
}

// All returns the events so far.
func (e *Events) All() []JSON {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.all
}

// CardFor waits for the card of a call.
func (e *Events) CardFor(call *Pending) JSON {
	e.host.t.Helper()
	return e.Next("interaction.request", "sessionId", call.SessionID)
}

// Updated waits for a later snapshot of a card that has those texts at those paths.
func (e *Events) Updated(card JSON, pathsAndTexts ...string) JSON {
	e.host.t.Helper()
	return e.Next("interaction.update", append(pathsAndTexts, "requestId", card.Text("requestId"))...)
}

// Close disconnects, and returns once the host has noticed.
func (e *Events) Close() { _ = e.conn.Close(websocket.StatusNormalClosure, "") }

// Paste saves a secret through the card's first step that takes one.
func (c *Client) Paste(card JSON, value string) Reply {
	return c.Do("POST", "/v1/interactions/"+card.Text("requestId")+"/secret", M{
		"actionId": card.Text(`steps.#(action.kind=="inline_form").action.id`), "expectedRevision": card.Get("revision").Int(), "value": value,
	})
}

// Run runs the action of the card's first step of that kind.
func (c *Client) Run(card JSON, actionKind string) Reply {
	return c.Resolve(card, M{"kind": "run_action", "actionId": card.Text(`steps.#(action.kind=="` + actionKind + `").action.id`)})
}

// Choose answers a card's question.
func (c *Client) Choose(card JSON, choice string) Reply {
	return c.Resolve(card, M{"kind": "run_action", "actionId": choice})
}

// Cancel cancels a card.
func (c *Client) Cancel(card JSON) Reply { return c.Resolve(card, M{"kind": "cancel"}) }

// Resolve sends a command for that revision of the card.
func (c *Client) Resolve(card JSON, command M) Reply {
	command["expectedRevision"] = card.Get("revision").Int()
	return c.Do("POST", "/v1/interactions/"+card.Text("requestId")+"/resolve", command)
}
