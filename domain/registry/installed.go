package registry

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"plughost/domain/plugin"
)

// installed is the list of plugins at one moment. It is replaced, never edited.
type installed struct {
	byID map[string]entry
	// sorted is all of them, by id.
	sorted func() []*plugin.Plugin
}

// entry is an installed plugin. Its package is read, and held against what was approved, when the plugin is first
// asked for, so that neither the start nor an idle host pays for those that nobody uses.
type entry struct {
	record *plugin.Record
	plugin func() *plugin.Plugin
}

func entryOf(p *plugin.Plugin) entry {
	return entry{&p.Record, func() *plugin.Plugin { return p }}
}

func newInstalled(byID map[string]entry) *installed {
	var kept atomic.Pointer[[]*plugin.Plugin]
	return &installed{byID, func() []*plugin.Plugin {
		if plugins := kept.Load(); plugins != nil {
			return *plugins
		}
		plugins := openAll(slices.Collect(maps.Values(byID)))
		if !slices.ContainsFunc(plugins, func(p *plugin.Plugin) bool { return p.Unread }) {
			kept.Store(&plugins)
		}
		return plugins
	}}
}

// openAll returns the entries' plugins by id, reading on all cores those that are still unread.
func openAll(entries []entry) []*plugin.Plugin {
	plugins := make([]*plugin.Plugin, len(entries))
	var taken atomic.Int64
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(entries)) {
		readers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(entries)); i = taken.Add(1) - 1 {
				plugins[i] = entries[i].plugin()
			}
		})
	}
	readers.Wait()
	slices.SortFunc(plugins, func(a, b *plugin.Plugin) int { return cmp.Compare(a.ID, b.ID) })
	return plugins
}

// Get returns an installed plugin as it now is.
func (r *Registry) Get(id string) (*plugin.Plugin, error) {
	if e, found := r.plugins.Load().byID[id]; found {
		return e.plugin(), nil
	}
	return nil, NotFound(id)
}

// record returns nil for a plugin that is not installed. It reads no package.
func (r *Registry) record(id string) *plugin.Record { return r.plugins.Load().byID[id].record }

// List returns the installed plugins, by id.
func (r *Registry) List() []*plugin.Plugin { return slices.Clone(r.plugins.Load().sorted()) }

// Where is List for the plugins whose records match. It reads no other's package.
func (r *Registry) Where(matches func(*plugin.Record) bool) []*plugin.Plugin {
	var entries []entry
	for _, e := range r.plugins.Load().byID {
		if matches(e.record) {
			entries = append(entries, e)
		}
	}
	return openAll(entries)
}

// Has reports whether any plugin's record matches. It reads no package.
func (r *Registry) Has(matches func(*plugin.Record) bool) bool {
	for _, e := range r.plugins.Load().byID {
		if matches(e.record) {
			return true
		}
	}
	return false
}

// Installations lists those of the installed plugins, in no order.
func (r *Registry) Installations() (installations []string) {
	for _, e := range r.plugins.Load().byID {
		installations = append(installations, e.record.Installation)
	}
	return installations
}

// mayRunUncalled is true of every plugin that is resident or has a server to survey, since a manifest that asks
// for more than was approved does not load. An approval that is older than abilities does not tell.
func mayRunUncalled(record *plugin.Record) bool {
	approved := &record.Approved
	return approved.Abilities == nil || slices.Contains(approved.Abilities, plugin.AbilityResident) || len(approved.Servers) > 0
}
