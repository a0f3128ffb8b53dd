package call

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/cluster"
	"plughost/domain/registry"
)

const askNotices cluster.Question[[]notice, struct{}] = "servers.notices"

// notice is a server's notification that belongs to no request.
type notice struct {
	From              registry.Served
	Workspace, Method string
	Params            []byte
}

// farListeners takes servers' notifications from their home to the nodes that have their listeners.
type farListeners struct {
	link    cluster.Link
	where   cluster.Presence[registry.Served]
	courier cluster.Courier[notice]
}

func (f *farListeners) join(link cluster.Link, hear func(notice)) {
	f.link = link
	f.where.Join(link, "servers.listeners")
	f.courier = cluster.Courier[notice]{Backlog: maxNews, Parcel: maxNews, Deliver: func(ctx context.Context, to cluster.Node, parcel []notice) {
		_, _ = askNotices.AskDirectly(ctx, link, to, parcel)
	}}
	askNotices.Answer(link, func(_ context.Context, parcel []notice) (struct{}, error) {
		for _, n := range parcel {
			hear(n)
		}
		return struct{}{}, nil
	})
}

// announce returns once the other nodes know of a listener, which lasts until ctx ends.
func (f *farListeners) announce(ctx context.Context, to registry.Served) {
	f.where.Enter(to)
	context.AfterFunc(ctx, func() { f.where.Leave(to) })
	f.link.Settle(ctx)
}

func (f *farListeners) pass(n notice) {
	if nodes := f.where.Elsewhere(n.From); len(nodes) > 0 {
		n.Params = jsontext.Value(n.Params).Clone()
		f.courier.Send(nodes, n)
	}
}
