package importer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"plughost/domain/files"
	"plughost/domain/format"
	"plughost/domain/format/clientconfig"
	"plughost/domain/format/mcpjson"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/setup"
)

// maxServers is several times what the keenest user has, and bounds the processes that one request starts.
const maxServers = 200

type plan struct {
	servers []*candidate
	skipped []Skipped
}

// candidate is an entry on its way to being a plugin.
type candidate struct {
	entry clientconfig.Entry
	// from and clients have several items where clients have the very same server.
	from    []Origin
	clients []string
	envFile string
	// missing says where its command was sought in vain.
	missing string
	sealed  *sealed
	pkg     *format.Package
	offered registry.Offer
	review  *plugin.Review
}

func (i *Importer) plan(ctx context.Context, user plugin.UserID, request Request) (*plan, error) {
	p := &plan{}
	candidates, err := i.read(ctx, request, p)
	if err != nil {
		return nil, err
	}
	// A server of every project has the first claim to its name.
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.entry.Project, b.entry.Project) })
	skip := func(c *candidate, err error) {
		for _, from := range c.from {
			p.skipped = append(p.skipped, Skipped{File: from.File, Name: c.entry.Name, Reason: i.Describe(ctx, err)})
		}
	}
	var distinct []*candidate
	for _, c := range candidates {
		if err := i.prepare(ctx, c, request.SearchPath); err != nil {
			skip(c, err)
		} else if same := slices.IndexFunc(distinct, c.sameAs); same >= 0 {
			first := distinct[same]
			first.from, first.clients = append(first.from, c.from...), append(first.clients, c.clients...)
		} else {
			distinct = append(distinct, c)
		}
	}
	for _, c := range distinct {
		if err := i.add(ctx, user, p, c, request.Replace); err != nil {
			skip(c, err)
		}
	}
	return p, nil
}

// read returns the entries that were asked for. A broken file is an error only if it is the only one.
func (i *Importer) read(ctx context.Context, request Request, p *plan) (candidates []*candidate, err error) {
	unmatched := slices.Clone(request.Only)
	for _, file := range request.Files {
		if file.Path != "" && !filepath.IsAbs(file.Path) {
			return nil, refuse("A file's path must be absolute.")
		}
		entries, err := clientconfig.Read(file, clientconfig.Surroundings{Home: i.Folders.Home, SearchPath: request.SearchPath})
		if err != nil && len(request.Files) == 1 {
			return nil, err
		} else if err != nil {
			p.skipped = append(p.skipped, Skipped{File: file.Path, Reason: i.Describe(ctx, err)})
		}
		for _, entry := range entries {
			names := func(name string) bool { return name == entry.Name || name == mcpjson.Slug(entry.Name) }
			if unmatched = slices.DeleteFunc(unmatched, names); !entry.Own && (len(request.Only) == 0 || slices.ContainsFunc(request.Only, names)) {
				candidates = append(candidates, &candidate{entry: entry, from: []Origin{{File: file.Path, Keys: entry.Keys}}, clients: []string{entry.Client}})
			}
		}
	}
	switch {
	case len(unmatched) > 0:
		return nil, plugin.Errorf(plugin.CodeNotFound, "The configuration has no server named %.80q.", unmatched[0])
	case len(candidates) > maxServers:
		return nil, plugin.Errorf(plugin.CodeTooLarge, "There are %d servers, and one import takes at most %d. Name some with `only`.", len(candidates), maxServers)
	}
	return candidates, nil
}

// prepare takes an entry apart, or says why it cannot be imported.
func (i *Importer) prepare(ctx context.Context, c *candidate, searchPath string) error {
	if c.entry.Problem != "" {
		return refuse("%s", c.entry.Problem)
	}
	if err := i.settle(ctx, c, searchPath); err != nil {
		return err
	}
	c.sealed = seal(c.entry, i.Folders)
	return setup.CheckValues(c.sealed.values)
}

// add puts a candidate in the plan, or says why it cannot be installed.
func (i *Importer) add(ctx context.Context, user plugin.UserID, p *plan, c *candidate, replace bool) error {
	id, source, err := i.identify(ctx, user, c, p)
	if err != nil {
		return err
	}
	if c.pkg, err = c.sealed.pack(id); err != nil {
		return err
	}
	c.review, err = i.Registry.ReviewInstall(registry.Install{Package: c.pkg, Source: source, Offer: func(m *plugin.Manifest) registry.Offer {
		c.offered = i.Folders.offer(m, c.sealed.values)
		c.offered.Withheld = append(c.offered.Withheld, c.entry.Unused...)
		return c.offered
	}})
	if invalid, ok := errors.AsType[*plugin.Error](err); ok && len(invalid.Problems) > 0 {
		return refuse("%s", clientconfig.Explain(invalid.Problems, "servers."+id))
	} else if err != nil {
		return err
	}
	if c.review.Replaces && !replace {
		return refuse("The plugin %q is installed from another source. Rename the entry, or replace the plugin with `plughost import --replace`, which erases its credentials and settings.", id)
	}
	p.servers = append(p.servers, c)
	return nil
}

func (c *candidate) sameAs(other *candidate) bool {
	return c.entry.Disabled == other.entry.Disabled && reflect.DeepEqual(c.reach(), other.reach()) &&
		reflect.DeepEqual(c.sealed.server, other.sealed.server) && maps.Equal(c.sealed.values, other.sealed.values)
}

// offer keeps to what was reviewed, whatever has happened on the disk since.
func (c *candidate) offer(*plugin.Manifest) registry.Offer { return c.offered }

func (c *candidate) reach() plugin.Reach {
	reach := plugin.Reach{ToolsOnly: c.entry.ToolsOnly, ToolsOff: c.entry.ToolsOff}
	if c.entry.Project != "" {
		reach.OnlyIn = []string{files.RealPath(c.entry.Project)}
	}
	return reach
}

func (c *candidate) shown() ServerReview {
	return ServerReview{
		Review: c.review, From: c.from, Sealed: slices.Sorted(maps.Keys(c.sealed.values)), EnvFile: c.envFile, Disabled: c.entry.Disabled, Reach: c.reach(),
	}
}
