package registry

import (
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"plughost/domain/plugin"
)

// Follow notes, until life ends, that a client wants a resource's updates. Meanwhile the server is not
// idle, and is subscribed again whenever it starts. It is unsubscribed when the last client has left.
// The client's own request must come after it, so that an earlier client's leaving cannot undo that.
func (s *Instances) Follow(life context.Context, user plugin.UserID, p *plugin.Plugin, place Place, uri string) error {
	err := s.followHere(life, user, p, place, uri)
	if link := s.link(); err == nil && link != nil {
		s.Sharing.subscriptions.share(life, link, subscription{User: user, PluginID: p.ID, Place: place, URI: uri})
	}
	return err
}

func (s *Instances) followHere(life context.Context, user plugin.UserID, p *plugin.Plugin, place Place, uri string) error {
	key := keyFor(user, p, place)
	if err := s.follow(key, uri); err != nil {
		return err
	}
	context.AfterFunc(life, func() {
		instance := s.Running(user, p, place)
		if instance == nil {
			s.unfollow(key, uri)
			return
		}
		defer instance.Release()
		instance.leaving.Lock()
		defer instance.leaving.Unlock()
		if s.unfollow(key, uri) {
			instance.tellServer(plugin.MethodUnsubscribe, uri)
		}
	})
	if instance := s.Running(user, p, place); instance != nil {
		defer instance.Release()
		instance.leaving.Lock() // waits for an unsubscription that is on its way
		defer instance.leaving.Unlock()
	}
	return nil
}

func (s *Instances) follow(key slotKey, uri string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.followed[key][uri] == 0 && len(s.followed[key]) >= plugin.MaxSubscriptions {
		return plugin.Errorf(plugin.CodeLimitExceeded, "At most %d resources of one server can be subscribed to.", plugin.MaxSubscriptions)
	}
	if s.followed[key] == nil {
		s.followed[key] = map[string]int{}
	}
	s.followed[key][uri]++
	return nil
}

func (s *Instances) unfollow(key slotKey, uri string) (last bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	uris := s.followed[key]
	if uris[uri]--; uris[uri] > 0 {
		return false
	}
	if delete(uris, uri); len(uris) == 0 {
		delete(s.followed, key)
	}
	return true
}

func (i *Instance) resubscribe() {
	i.owner.mu.Lock()
	uris := slices.Collect(maps.Keys(i.owner.followed[i.key]))
	i.owner.mu.Unlock()
	for _, uri := range uris {
		if !i.tellServer(plugin.MethodSubscribe, uri) {
			return
		}
	}
}

func (i *Instance) tellServer(method plugin.Method, uri string) (responsive bool) {
	params, _ := json.Marshal(map[string]string{"uri": uri}, lenient) // a string encodes
	err := i.ask(i.life, plugin.Call{Method: method, Args: params}, i.owner.Budgets.Hook)
	if err != nil && i.life.Err() == nil {
		i.note("%s of %.200q failed: %v", method, uri, err)
	}
	return err == nil || plugin.CodeOf(err) == plugin.CodeServerError
}
