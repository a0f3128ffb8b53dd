// Package palette finds and runs plugins' commands.
package palette

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"plughost/domain/cluster"
	"plughost/domain/contribution"
	"plughost/domain/event"
	"plughost/domain/files"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/search"
)

// More than a person scrolls through before typing on.
const (
	usualMatches = 50
	maxMatches   = 200
)

// Plugins says which plugins a session may know of.
type Plugins interface {
	Visible(token *permission.Token, session *permission.Session, pluginID string) (*plugin.Plugin, error)
}

// Auditor takes entries for the audit log without blocking.
type Auditor interface {
	Record(entry plugin.AuditEntry)
}

// Palette is the command palette.
type Palette struct {
	Authority     *permission.Authority
	Plugins       Plugins
	Contributions *contribution.Registry
	Instances     *registry.Instances
	Files         *files.Service
	History       *History
	Audit         Auditor
	Log           *slog.Logger

	// link is nil on a host without a cluster.
	link    cluster.Link
	lists   search.Cache[*list]
	indexer search.Indexer
}

// Command is a command as the user sees it.
type Command struct {
	ID         string   `json:"id"`
	Title      string   `json:"title"`
	Category   string   `json:"category,omitzero"`
	Keywords   []string `json:"keywords,omitempty"`
	PluginID   string   `json:"pluginId"`
	PluginName string   `json:"pluginName"`

	// own is the id that the plugin gave it, and owner the plugin's place in its list.
	own     string
	owner   int
	sortKey string
}

// list is one user's commands, by title, as they were at one version of the contributions.
type list struct {
	pluginIDs []string
	commands  []*Command
	byID      map[string]int
	index     func() *search.Index
}

func newList(entries []contribution.Entry[plugin.Command], indexer *search.Indexer) *list {
	l := &list{byID: make(map[string]int, len(entries))}
	for i, e := range entries {
		if i == 0 || e.Plugin != entries[i-1].Plugin {
			l.pluginIDs = append(l.pluginIDs, e.Plugin.ID)
		}
		l.commands = append(l.commands, &Command{
			ID: e.Key, Title: e.Value.Title, Category: e.Value.Category, Keywords: e.Value.Keywords,
			PluginID: e.Plugin.ID, PluginName: e.Plugin.Manifest.Name, own: e.Value.ID, owner: len(l.pluginIDs) - 1,
			sortKey: strings.ToLower(e.Value.Title),
		})
	}
	slices.SortFunc(l.commands, func(a, b *Command) int {
		return cmp.Or(strings.Compare(a.sortKey, b.sortKey), strings.Compare(a.ID, b.ID))
	})
	for i, c := range l.commands {
		l.byID[c.ID] = i
	}
	l.index = sync.OnceValue(func() *search.Index {
		texts := make([]search.Entry, len(l.commands))
		for i, c := range l.commands {
			texts[i] = search.Entry{Title: c.Title, Keywords: c.Keywords, Context: []string{c.Category, c.PluginName}}
		}
		return indexer.Index(texts)
	})
	return l
}

// view is a list as one session sees it.
type view struct {
	*list
	session permission.Session
	visible []bool
}

func (p *Palette) view(caller permission.Caller) (v view, err error) {
	if v.session, err = p.Authority.Resolve(caller); err != nil {
		return v, err
	}
	user := v.session.User
	p.Instances.Learn(context.Background(), user, registry.WithLifecycle)
	if v.list, err = p.lists.Get(user, p.Contributions.Version(user), func() (*list, error) { return newList(p.Contributions.Commands(user), &p.indexer), nil }); err != nil {
		return v, err
	}
	for _, id := range v.pluginIDs {
		_, hidden := p.Plugins.Visible(caller.Token, &v.session, id)
		v.visible = append(v.visible, hidden == nil)
	}
	return v, nil
}

func (v *view) shows(command int) bool { return v.visible[v.commands[command].owner] }

// find returns the places of those of the commands that exist and are shown.
func (v *view) find(ids ...string) (places []int) {
	for _, id := range ids {
		if at, exists := v.byID[id]; exists && v.shows(at) {
			places = append(places, at)
		}
	}
	return places
}

func (v *view) at(places []int) (commands []*Command) {
	for _, at := range places {
		commands = append(commands, v.commands[at])
	}
	return commands
}

// Search ranks the commands by match and recent use. A zero limit is the usual one. The commands are shared.
func (p *Palette) Search(caller permission.Caller, query string, limit int) ([]*Command, error) {
	limit, err := search.Limit(limit, usualMatches, maxMatches)
	if err != nil {
		return nil, err
	}
	v, err := p.view(caller)
	if err != nil {
		return nil, err
	}
	recent, err := p.History.of(v.session.User)
	if err != nil {
		return nil, err
	}
	best, _, err := v.index().Search(search.Query{Text: query, Limit: limit, Allow: v.shows, Recent: v.find(recent...)})
	return v.at(best), err
}

// Recent returns the commands last run that still exist, newest first.
func (p *Palette) Recent(caller permission.Caller) ([]*Command, error) {
	v, err := p.view(caller)
	if err != nil {
		return nil, err
	}
	recent, err := p.History.of(v.session.User)
	return v.at(v.find(recent...)), err
}

// Changed forgets a member who was removed.
func (p *Palette) Changed(change event.Change) {
	if change.Reason == event.MemberRemoved {
		p.lists.Forget(change.User)
		p.History.recent.Forget(change.User)
	}
}
