// Package contribution knows what plugins add to the host while they are enabled and loaded.
package contribution

import (
	"cmp"
	"slices"
	"sync"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// Plugins lists the installed plugins as they now are, by id.
type Plugins interface {
	List() []*plugin.Plugin
	Installations() []string
}

// Registry holds what running plugins have registered. What a manifest declares is read from the
// plugin itself, so it goes with the plugin; a revoked permission hides what needs it, at once.
type Registry struct {
	plugins Plugins
	hub     *event.Hub
	// OnChange hears whose Version has risen: everyone's for an empty user. It is set while the host is being wired, and must not block.
	OnChange func(plugin.UserID)

	repo    ListingRepository
	storing sync.Mutex

	mu sync.RWMutex
	// sets holds each main process's registrations, by the context that is its life.
	sets map[any]*set
	// loaded holds the one set of each plugin that counts.
	loaded   map[owner]*set
	listings listings
	// versions holds the number of the last change to each user's lists, and under the empty user that to everyone's.
	versions map[plugin.UserID]uint64
	changes  uint64
}

type owner struct {
	user     plugin.UserID
	pluginID string
}

// set is one process's registrations. Its slices are replaced, never edited.
type set struct {
	owner
	plugin   *plugin.Plugin
	tools    []plugin.Tool
	commands []plugin.Command
	// resting is set once the process has stopped, and outdated if its settings have changed since.
	resting, outdated bool
}

// NewRegistry returns an empty registry.
func NewRegistry(plugins Plugins, hub *event.Hub, changes *event.Changes) *Registry {
	r := &Registry{
		plugins: plugins, hub: hub, OnChange: func(plugin.UserID) {},
		sets: map[any]*set{}, loaded: map[owner]*set{}, listings: newListings(), versions: map[plugin.UserID]uint64{},
	}
	changes.Subscribe(r.hear)
	return r
}

func (r *Registry) hear(change event.Change) {
	if change.Reason == event.Settings {
		r.outdate(change)
	}
	if !change.Lifecycle() && change.Reason != event.Policy && change.Reason != event.MemberRemoved {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if change.Reason == event.MemberRemoved {
		r.listings.forgetUser(change.User)
		r.changed(change.User)
		return
	}
	if change.Reason == event.Uninstall {
		r.listings.retain(r.plugins.Installations())
	}
	r.changed("")
}

// changed runs under r.mu. An empty user stands for all.
func (r *Registry) changed(user plugin.UserID) {
	if user == "" {
		clear(r.versions)
	}
	r.changes++
	r.versions[user] = r.changes
	r.OnChange(user)
}

// Version rises whenever any of the user's lists may have changed, so that an index knows when to be rebuilt.
func (r *Registry) Version(user plugin.UserID) uint64 {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return max(r.versions[user], r.versions[""])
}

// Loaded reports whether the plugin contributes now.
func (r *Registry) Loaded(user plugin.UserID, p *plugin.Plugin) bool { return r.of(user, p) != nil }

// of returns a copy of what the plugin has registered, or nil if it does not contribute.
func (r *Registry) of(user plugin.UserID, p *plugin.Plugin) *set {
	if !p.Enabled || p.LoadError != "" {
		return nil
	}
	if !p.Manifest.Runtime.Loads {
		return &set{}
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	if s := r.loaded[owner{user, p.ID}]; s != nil {
		return new(*s)
	}
	return nil
}

// Skills returns the skills that a plugin has now.
func (r *Registry) Skills(user plugin.UserID, p *plugin.Plugin) []plugin.Document {
	if !p.May(plugin.PermissionSkills) || !r.Loaded(user, p) {
		return nil
	}
	return p.Manifest.Skills
}

// Entry is one contribution, under a key that no other of its kind has.
type Entry[T any] struct {
	Key    string
	Plugin *plugin.Plugin
	Value  T
}

// CommandKey is the key of a plugin's command.
func CommandKey(pluginID, commandID string) string { return "plugin." + pluginID + "." + commandID }

// Commands returns every command. Two plugins can spell the same key: the one installed later has its id added to it.
func (r *Registry) Commands(user plugin.UserID) (entries []Entry[plugin.Command]) {
	plugins, taken := r.plugins.List(), map[string]bool{}
	slices.SortStableFunc(plugins, func(a, b *plugin.Plugin) int { return a.InstalledAt.Compare(b.InstalledAt) })
	for _, p := range plugins {
		if s := r.of(user, p); s != nil {
			for _, command := range s.commands {
				key := CommandKey(p.ID, command.ID)
				for taken[key] {
					key += "@" + p.ID
				}
				taken[key], entries = true, append(entries, Entry[plugin.Command]{key, p, command})
			}
		}
	}
	return entries
}

// Themes returns every theme, by plugin.
func (r *Registry) Themes(user plugin.UserID) (entries []Entry[plugin.Theme]) {
	for _, p := range r.holding(user, plugin.PermissionThemes) {
		for _, theme := range p.Manifest.Themes {
			entries = append(entries, Entry[plugin.Theme]{"plugin:" + p.ID + ":" + theme.ID, p, theme})
		}
	}
	return entries
}

// Views returns every view, by its order and then its plugin's name.
func (r *Registry) Views(user plugin.UserID) (entries []Entry[plugin.View]) {
	for _, p := range r.holding(user, plugin.PermissionViews) {
		for _, view := range p.Manifest.Views {
			entries = append(entries, Entry[plugin.View]{p.ID + "/" + view.ID, p, view})
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry[plugin.View]) int {
		return cmp.Or(cmp.Compare(a.Value.Order, b.Value.Order), cmp.Compare(a.Plugin.Manifest.Name, b.Plugin.Manifest.Name))
	})
	return entries
}

func (r *Registry) holding(user plugin.UserID, permission plugin.Permission) []*plugin.Plugin {
	return slices.DeleteFunc(r.plugins.List(), func(p *plugin.Plugin) bool { return !p.May(permission) || !r.Loaded(user, p) })
}

// Open starts to take the registrations of a plugin's main process. They count from Activate until Close.
func (r *Registry) Open(seat plugin.Seat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sets[seat.Life] = &set{owner: owner{seat.User, seat.Plugin.ID}, plugin: seat.Plugin}
}

// Activate makes what a process has registered count.
func (r *Registry) Activate(seat plugin.Seat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.sets[seat.Life]; s != nil {
		before := r.loaded[s.owner]
		if r.loaded[s.owner] = s; !s.repeats(before) {
			r.changed(s.user)
		}
	}
}

// Close removes everything that a process has registered. Calling it again is safe.
func (r *Registry) Close(seat plugin.Seat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.sets[seat.Life]
	if s == nil {
		return
	}
	delete(r.sets, seat.Life)
	if r.loaded[s.owner] == s {
		delete(r.loaded, s.owner)
		r.changed(s.user)
	}
}
