package event

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// maxParcel keeps one request between nodes small, since an event may hold a result card.
const maxParcel = 64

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

// relay carries the events that arise on this node to the others.
type relay struct {
	link    cluster.Link
	courier cluster.Courier[addressed]
}

type addressed struct {
	user plugin.UserID
	*Event
}

// Join lets events and watching reach across nodes.
func (h *Hub) Join(link cluster.Link) {
	h.relay = &relay{link: link}
	h.relay.courier = cluster.Courier[addressed]{Backlog: maxBacklog, Parcel: maxParcel, Deliver: h.relay.deliver}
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
	r.courier.Send(nodes, addressed{user, e})
}

func (r *relay) deliver(ctx context.Context, node cluster.Node, events []addressed) {
	var parcel []relayed
	for _, e := range events {
		if packed, err := e.pack(); err == nil {
			parcel = append(parcel, packed)
		}
	}
	_, _ = deliverEvents.AskDirectly(ctx, r.link, node, parcel)
}

func (e addressed) pack() (r relayed, err error) {
	r.User, r.Type = e.user, e.Type
	r.Data, err = json.Marshal(e.Data, jsontext.AllowInvalidUTF8(true))
	if data, ok := e.Data.(Viewable); ok && err == nil {
		r.ForViewer, err = json.Marshal(data.ForViewer(), jsontext.AllowInvalidUTF8(true))
	}
	return r, err
}
