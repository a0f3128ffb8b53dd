package cluster

import (
	"maps"
	"slices"
	"sync"
)

// Presence knows on which nodes something is, such as a user's open socket. The zero value is ready, and knows only
// this node until it joins. K travels as JSON.
type Presence[K comparable] struct {
	link  Link
	topic Topic[presenceNews[K]]

	mu        sync.Mutex
	here      map[K]int
	elsewhere map[K][]Node
}

type presenceNews[K comparable] struct {
	Keys []K
	Gone bool
}

// Join shares the presence under a topic of its own.
func (p *Presence[K]) Join(link Link, topic string) {
	p.link, p.topic, p.elsewhere = link, Topic[presenceNews[K]](topic), map[K][]Node{}
	p.topic.Hear(link, func(from Node, news presenceNews[K]) {
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, key := range news.Keys {
			if p.forget(key, from); !news.Gone {
				p.elsewhere[key] = append(p.elsewhere[key], from)
			}
		}
	})
	link.OnMeet(func(Node) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if len(p.here) > 0 {
			p.tell(presenceNews[K]{Keys: slices.Collect(maps.Keys(p.here))})
		}
	})
	link.OnLeave(func(node Node) {
		p.mu.Lock()
		defer p.mu.Unlock()
		for key := range p.elsewhere {
			p.forget(key, node)
		}
	})
}

func (p *Presence[K]) forget(key K, node Node) {
	if p.elsewhere[key] = slices.DeleteFunc(p.elsewhere[key], func(n Node) bool { return n == node }); len(p.elsewhere[key]) == 0 {
		delete(p.elsewhere, key)
	}
}

// tell runs under p.mu, so that the news leaves in the order of the changes.
func (p *Presence[K]) tell(news presenceNews[K]) {
	if p.link != nil {
		p.topic.Tell(p.link, news)
	}
}

// Enter counts one more on this node.
func (p *Presence[K]) Enter(key K) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.here == nil {
		p.here = map[K]int{}
	}
	if p.here[key]++; p.here[key] == 1 {
		p.tell(presenceNews[K]{Keys: []K{key}})
	}
}

// Leave undoes one Enter.
func (p *Presence[K]) Leave(key K) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.here[key]--; p.here[key] == 0 {
		delete(p.here, key)
		p.tell(presenceNews[K]{Keys: []K{key}, Gone: true})
	}
}

// Anywhere reports whether any node has the key.
func (p *Presence[K]) Anywhere(key K) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.here[key] > 0 || len(p.elsewhere[key]) > 0
}

// Elsewhere lists the other nodes that have any of the keys, each once.
func (p *Presence[K]) Elsewhere(keys ...K) (nodes []Node) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, key := range keys {
		nodes = append(nodes, p.elsewhere[key]...)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}
