package registry

import (
	"context"
	"sync"

	"github.com/google/uuid"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// A resource's name is a client's text, so it travels only directly.
const askFollow cluster.Question[[]subscription, struct{}] = "servers.follow"

// tellResend names a node whose subscriptions the sender has forgotten. Sent unasked, they could arrive before that.
const tellResend cluster.Topic[cluster.Node] = "servers.resend"

// subscriptionBacklog is above what all of a node's clients subscribe to, since a new node is sent them at once.
const subscriptionBacklog = 1 << 16

// subscription is one Follow, on its way to the other nodes.
type subscription struct {
	From          cluster.Node
	ID            string
	User          plugin.UserID
	PluginID, URI string
	Place         Place
	Ended         bool
}

// subscriptions has every node follow what the clients of any node do, so that whichever is a server's home does.
type subscriptions struct {
	courier cluster.Courier[subscription]

	// mu is held while the courier is given something, so that an end never overtakes its beginning.
	mu     sync.Mutex
	own    map[string]subscription
	others map[cluster.Node]map[string]context.CancelFunc
}

func (s *Instances) joinSubscriptions(link cluster.Link) {
	all := &s.Sharing.subscriptions
	all.own, all.others = map[string]subscription{}, map[cluster.Node]map[string]context.CancelFunc{}
	all.courier = cluster.Courier[subscription]{
		Backlog: subscriptionBacklog, Parcel: plugin.MaxSubscriptions,
		Deliver: func(ctx context.Context, to cluster.Node, parcel []subscription) {
			_, _ = askFollow.AskDirectly(ctx, link, to, parcel)
		},
	}
	askFollow.Answer(link, func(_ context.Context, parcel []subscription) (struct{}, error) {
		for _, one := range parcel {
			if life := all.note(one); life != nil {
				if p, err := s.Registry.Get(one.PluginID); err == nil {
					_ = s.followHere(life, one.User, p, one.Place, one.URI) // Its own node has judged the limit.
				}
			}
		}
		return struct{}{}, nil
	})
	link.OnMeet(func(node cluster.Node) { tellResend.Tell(link, node) })
	tellResend.Hear(link, func(asker, asked cluster.Node) {
		if asked == link.Self() {
			all.sendAll(asker)
		}
	})
	link.OnLeave(all.endAll)
}

// share returns once the other nodes follow too. They stop when life ends.
func (all *subscriptions) share(life context.Context, link cluster.Link, one subscription) {
	one.From, one.ID = link.Self(), uuid.NewString()
	all.send(link, one)
	one.Ended = true
	context.AfterFunc(life, func() { all.send(link, one) })
	for _, node := range link.Others() {
		all.courier.Flush(life, node)
	}
}

func (all *subscriptions) send(link cluster.Link, one subscription) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.own[one.ID] = one; one.Ended {
		delete(all.own, one.ID)
	}
	all.courier.Send(link.Others(), one)
}

func (all *subscriptions) sendAll(to cluster.Node) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, one := range all.own {
		all.courier.Send([]cluster.Node{to}, one)
	}
}

// note returns the life of another node's subscription if that is new, or nil.
func (all *subscriptions) note(one subscription) context.Context {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.others[one.From] == nil {
		all.others[one.From] = map[string]context.CancelFunc{}
	}
	theirs := all.others[one.From]
	switch end := theirs[one.ID]; {
	case end != nil && one.Ended:
		end()
		delete(theirs, one.ID)
	case end == nil && !one.Ended:
		life, end := context.WithCancel(context.Background())
		theirs[one.ID] = end
		return life
	}
	return nil
}

func (all *subscriptions) endAll(of cluster.Node) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, end := range all.others[of] {
		end()
	}
	delete(all.others, of)
}
