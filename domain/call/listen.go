package call

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/event"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/search"
)

// listeners are the clients that wait for notifications. The zero value is ready.
type listeners struct {
	mu     sync.Mutex
	byUser map[plugin.UserID]map[*listener]struct{}
	// marks spares each listener the hashing of every plugin's tools.
	marks search.Cache[[]toolsMark]
}

// toolsMark stands for a plugin's tools.
type toolsMark struct {
	pluginID string
	hash     uint64
}

var markSeed = maphash.MakeSeed()

type listener struct {
	subject
	hear func(method string, params jsontext.Value)
	// wake asks it to see whether its tools have changed.
	wake chan struct{}
}

// list returns the user's, or everyone's for an empty user.
func (l *listeners) list(user plugin.UserID) (list []*listener) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if user != "" {
		return slices.Collect(maps.Keys(l.byUser[user]))
	}
	for _, theirs := range l.byUser {
		list = slices.AppendSeq(list, maps.Keys(theirs))
	}
	return list
}

func (l *listeners) add(one *listener) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byUser == nil {
		l.byUser = map[plugin.UserID]map[*listener]struct{}{}
	}
	user := one.caller.Token.User
	if l.byUser[user] == nil {
		l.byUser[user] = map[*listener]struct{}{}
	}
	l.byUser[user][one] = struct{}{}
}

func (l *listeners) remove(one *listener) {
	l.mu.Lock()
	defer l.mu.Unlock()
	user := one.caller.Token.User
	if delete(l.byUser[user], one); len(l.byUser[user]) == 0 {
		delete(l.byUser, user)
	}
}

// wake makes the listeners of one user and session look at their tools again. An empty one stands for all.
func (l *listeners) wake(user plugin.UserID, sessionID string) {
	for _, one := range l.list(user) {
		if sessionID == "" || sessionID == one.caller.SessionID {
			select {
			case one.wake <- struct{}{}:
			default:
			}
		}
	}
}

// Listen passes on, until ctx ends, the notifications of a plugin's server that belong to no request, for as long as the
// caller may use the plugin. plugin.NoticeToolsChanged comes whenever its tools may have changed, whatever kind of plugin it is;
// with an empty pluginID only that comes, for any plugin. It returns once the tools are known, and hear must not block.
func (g *Gate) Listen(ctx context.Context, caller permission.Caller, pluginID string, hear func(method string, params jsontext.Value)) {
	l := &listener{subject: subject{gate: g, caller: caller, pluginID: pluginID}, hear: hear, wake: make(chan struct{}, 1)}
	g.listeners.add(l)
	if g.others != nil && pluginID != "" {
		g.others.listeners.announce(ctx, registry.Served{User: caller.Token.User, PluginID: pluginID})
	}
	seen := l.fingerprint(ctx)
	go func() {
		defer g.listeners.remove(l)
		for {
			select {
			case <-l.wake:
			case <-ctx.Done():
				return
			}
			if now := l.fingerprint(ctx); now != seen {
				seen = now
				g.Authority.Settle(ctx) // The client may ask any node for the list.
				hear(plugin.NoticeToolsChanged, nil)
			}
		}
	}()
}

// fingerprint stands for the tools that the listener would be shown, so that it is not told of others' changes.
func (l *listener) fingerprint(ctx context.Context) (sum uint64) {
	g := l.gate
	session, err := g.Authority.Resolve(l.caller)
	if err != nil || session.Mode == permission.ModePlan {
		return 0
	}
	if l.pluginID != "" {
		p, err := g.visible(l.caller.Token, &session, l.pluginID)
		if err != nil {
			return 0
		}
		g.Instances.Learn(ctx, session.User, registry.Only(p.ID))
		return g.hashTools(session.User, p) + maphash.Comparable(markSeed, len(g.Contributions.Unheard(session.User, p)) > 0)
	}
	g.Instances.Learn(ctx, session.User, nil)
	for _, mark := range g.toolsMarks(session.User) {
		if _, err := g.visible(l.caller.Token, &session, mark.pluginID); err == nil {
			sum += mark.hash
		}
	}
	return sum
}

func (g *Gate) toolsMarks(user plugin.UserID) []toolsMark {
	marks, _ := g.listeners.marks.Get(user, g.Contributions.Version(user), func() (marks []toolsMark, _ error) {
		for _, p := range g.Registry.List() {
			marks = append(marks, toolsMark{p.ID, g.hashTools(user, p)})
		}
		return marks, nil
	})
	return marks
}

// hashTools is zero for a plugin that has none, which adds nothing to a list.
func (g *Gate) hashTools(user plugin.UserID, p *plugin.Plugin) uint64 {
	tools := g.Contributions.Tools(user, p)
	if len(tools) == 0 {
		return 0
	}
	var hash maphash.Hash
	hash.SetSeed(markSeed)
	for _, tool := range tools {
		maphash.WriteComparable(&hash, [...]string{p.ID, tool.Name, tool.Description})
		_, _ = hash.Write(tool.Parameters)
		if tool.Listed != nil {
			_, _ = hash.Write(tool.Listed.Definition)
		}
	}
	return hash.Sum64()
}

// ToolsChanged makes the user's listeners, or everyone's for an empty user, look at their tools again. It does not block.
func (g *Gate) ToolsChanged(user plugin.UserID) {
	// Each would keep alive the whole list of tools that it came from. A member's change is not worth everyone's.
	if user == "" || user == plugin.LocalUser {
		fingerprints.Purge()
	}
	g.listeners.wake(user, "")
}

// Changed wakes the listeners whose view a change to a session, a grant or a value may have altered, and forgets a removed member.
func (g *Gate) Changed(change event.Change) {
	if slices.Contains([]event.Reason{event.Session, event.Grants, event.Setup, event.Settings}, change.Reason) {
		g.listeners.wake(change.User, change.SessionID)
	}
	if change.Reason == event.MemberRemoved {
		g.listeners.marks.Forget(change.User)
		g.Catalogue.names.Forget(change.User)
		g.Catalogue.shelves.Forget(change.User)
	}
}

// Notice passes a server's notification to the listeners whose calls would reach that same process.
func (g *Gate) Notice(from plugin.Seat, method string, params jsontext.Value) {
	n := notice{registry.Served{User: from.User, PluginID: from.Plugin.ID}, from.Workspace, method, params}
	if g.noticeHere(n); g.others != nil {
		g.others.listeners.pass(n)
	}
}

func (g *Gate) noticeHere(n notice) {
	if !g.Authority.IsCurrent() {
		return // A listener's token may have been revoked.
	}
	for _, l := range g.listeners.list(n.From.User) {
		if l.pluginID != n.From.PluginID {
			continue
		}
		if session, p, _, err := l.admit(); err == nil && g.placeOf(session, p, nil).Workspace == n.Workspace {
			l.hear(n.Method, n.Params)
		}
	}
}
