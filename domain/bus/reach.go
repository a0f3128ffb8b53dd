package bus

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

const passing cluster.Topic[letter] = "bus"

// Processes is what a bus must know where a subscriber may be at rest, or on another node.
type Processes struct {
	Installed func() []*plugin.Plugin
	// HomeElsewhere names the other node on which the plugin runs for the user, or is "".
	HomeElsewhere func(user plugin.UserID, pluginID string) cluster.Node
	// Rouse returns once the plugin has loaded on this node, or has failed to.
	Rouse func(user plugin.UserID, p *plugin.Plugin)
}

// interest is a subscription as the other nodes know of it.
type interest struct {
	User              plugin.UserID
	PluginID, Pattern string
}

// letter is a message on its way.
type letter struct {
	Node cluster.Node
	User plugin.UserID
	// From and To are plugins. An empty To stands for all but From.
	From, To string
	Topic    string
	Message  jsontext.Value
}

func (l letter) isFor(pluginID string) bool {
	return pluginID != l.From && (l.To == "" || l.To == pluginID)
}

// JoinNodes carries messages between the nodes. Processes must be set.
func (b *Bus) JoinNodes(link cluster.Link) {
	b.link = link
	b.interests.Join(link, "bus.interests")
	passing.Hear(link, func(_ cluster.Node, l letter) {
		if l.Node != link.Self() {
			return
		}
		for _, p := range b.Processes.Installed() {
			if p.ID == l.To {
				b.deliverOrRouse(p, l)
			}
		}
	})
}

// route hands a message to one process of each plugin that may want it, and counts the subscriptions that it knows of.
func (b *Bus) route(l letter) (delivered int) {
	for _, p := range b.Processes.Installed() {
		patterns := slices.DeleteFunc(slices.Clone(p.Manifest.Topics.Subscribe), func(declared string) bool { return !matches(declared, l.Topic) })
		if p.ID == l.From || len(patterns) == 0 || !p.Enabled || !p.May(plugin.PermissionSubscribe) {
			continue
		}
		l.To = p.ID
		delivered += b.routeTo(p, append(patterns, l.Topic), l)
	}
	return delivered
}

// routeTo sends the message to the plugin's home.
func (b *Bus) routeTo(p *plugin.Plugin, patterns []string, l letter) (delivered int) {
	if l.Node = b.Processes.HomeElsewhere(l.User, p.ID); l.Node == "" {
		return b.deliverOrRouse(p, l)
	}
	passing.Tell(b.link, l)
	for _, pattern := range slices.Compact(slices.Sorted(slices.Values(patterns))) {
		if slices.Contains(b.interests.Elsewhere(interest{l.User, p.ID, pattern}), l.Node) {
			delivered++
		}
	}
	return delivered
}

func (b *Bus) deliverOrRouse(p *plugin.Plugin, l letter) (delivered int) {
	if b.queueIfRousing(l) {
		return 0
	}
	if delivered = b.deliver(l); delivered == 0 {
		b.rouse(p, l)
	}
	return delivered
}

// queueIfRousing keeps the messages for a plugin that is starting in their order.
func (b *Bus) queueIfRousing(l letter) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	to := participant{l.User, l.To}
	queued, rousing := b.rousing[to]
	if rousing && len(queued) < maxPublishes {
		b.rousing[to] = append(queued, l)
	}
	return rousing
}

// rouse starts a plugin that has no subscription, since it may make one as it loads.
func (b *Bus) rouse(p *plugin.Plugin, l letter) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rousing == nil {
		b.rousing = map[participant][]letter{}
	}
	to := participant{l.User, p.ID}
	if b.rousing[to] = append(b.rousing[to], l); len(b.rousing[to]) > 1 {
		return
	}
	go func() {
		b.Processes.Rouse(l.User, p)
		for sent := 0; ; sent++ {
			b.mu.Lock()
			queued := b.rousing[to]
			if sent == len(queued) {
				delete(b.rousing, to)
				b.mu.Unlock()
				return
			}
			b.mu.Unlock()
			b.deliver(queued[sent])
		}
	}()
}

// Settle returns once every node knows of the subscriptions made so far.
func (b *Bus) Settle(ctx context.Context) {
	if b.link != nil {
		b.link.Settle(ctx)
	}
}
