package event

import (
	"context"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

const (
	// maxParcel keeps one request between nodes small, since an event may hold a result card.
	maxParcel     = 64
	relayPatience = 5 * time.Second
)

// deliverEvents is always asked directly: what a plugin shows may repeat a call's arguments.
const deliverEvents cluster.Question[[]relayed, struct{}] = "events"

// relayed is an event on its way to the clients of another node.
type relayed struct {
	User plugin.UserID
	Type string
	Data jsontext.Value
	// ForViewer is empty if a viewer may not see the event.
	ForViewer jsontext.Value `json:",omitzero"`
}

// relay carries the events that arise on this node to the others, in order and at most once.
type relay struct {
	link cluster.Link

	mu sync.Mutex
	// due has an entry for each node to which a goroutine is sending.
	due map[cluster.Node][]addressed
}

type addressed struct {
	user plugin.UserID
	*Event
}

// Join lets events and watching reach across nodes.
func (h *Hub) Join(link cluster.Link) {
	h.relay = &relay{link: link, due: map[cluster.Node][]addressed{}}
	h.followers.Join(link, "events.followers")
	deliverEvents.Answer(link, func(_ context.Context, parcel []relayed) (struct{}, error) {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, r := range parcel {
			e := &Event{Type: r.Type, Data: r.Data}
			if len(r.ForViewer) > 0 {
				e.viewed.Do(func() { e.forViewer = &Event{Type: r.Type, Data: r.ForViewer} })
			}
			h.deliver(r.User, e)
		}
		return struct{}{}, nil
	})
}

// passOn runs under h.mu, so that every node's clients see this node's events in one order.
func (h *Hub) passOn(user plugin.UserID, e *Event) {
	r := h.relay
	if r == nil {
		return
	}
	nodes := h.followers.Elsewhere(follower{user, false}, follower{user, true})
	if user == "" {
		nodes = r.link.Others()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, node := range nodes {
		due, sending := r.due[node]
		if len(due) < maxBacklog {
			r.due[node] = append(due, addressed{user, e})
		}
		if !sending {
			go r.send(node)
		}
	}
}

// send ends when nothing is due. A parcel that may have arrived is not sent again.
func (r *relay) send(node cluster.Node) {
	for events := r.next(node); len(events) > 0; events = r.next(node) {
		var parcel []relayed
		for _, e := range events {
			if packed, err := e.pack(); err == nil {
				parcel = append(parcel, packed)
			}
		}
		ctx, cancel := context.WithTimeout(context.Background(), relayPatience)
		_, _ = deliverEvents.AskDirectly(ctx, r.link, node, parcel)
		cancel()
	}
}

func (r *relay) next(node cluster.Node) []addressed {
	r.mu.Lock()
	defer r.mu.Unlock()
	due := r.due[node]
	count := min(len(due), maxParcel)
	if r.due[node] = due[count:]; count == 0 {
		delete(r.due, node)
	}
	return due[:count]
}

func (e addressed) pack() (r relayed, err error) {
	r.User, r.Type = e.user, e.Type
	r.Data, err = json.Marshal(e.Data, jsontext.AllowInvalidUTF8(true))
	if data, ok := e.Data.(Viewable); ok && err == nil {
		r.ForViewer, err = json.Marshal(data.ForViewer(), jsontext.AllowInvalidUTF8(true))
	}
	return r, err
}
