package call

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/search"
)

// Each match brings its schema into a model's context.
const (
	usualMatches = 8
	maxMatches   = 50
)

// startGrace is how long after the host's start a listing waits for plugins to load: many clients list only once.
const startGrace = 3 * time.Second

// Catalogue holds every plugin's tools under names of their own.
type Catalogue struct {
	repo      NameRepository
	graceEnds time.Time
	names     search.Cache[*names]
	shelves   search.Cache[*shelf]
	indexer   search.Indexer
}

// NewCatalogue returns a catalogue whose names are kept in repo. The host's start counts from here.
func NewCatalogue(repo NameRepository) *Catalogue {
	return &Catalogue{repo: repo, graceEnds: time.Now().Add(startGrace)}
}

// NamedTool is a tool with what is needed to call it, either way.
type NamedTool struct {
	PluginID    string         `json:"ghost_id"`
	Tool        string         `json:"tool"`
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters,omitzero"`

	// Listed is set for an MCP server's tool.
	Listed  *plugin.ListedTool `json:"-"`
	LowRisk bool               `json:"-"`

	// owner is the plugin's place on the shelf.
	owner int
}

// shelf is one user's tools as they were at one version of the contributions.
type shelf struct {
	plugins []*plugin.Plugin
	// tools are sorted by name.
	tools []*NamedTool
	index func() *search.Index
}

func (g *Gate) shelf(user plugin.UserID) (*shelf, error) {
	return g.Catalogue.shelves.Get(user, g.Contributions.Version(user), func() (*shelf, error) {
		s := &shelf{plugins: g.Registry.List()}
		slices.SortStableFunc(s.plugins, func(a, b *plugin.Plugin) int { return a.InstalledAt.Compare(b.InstalledAt) })
		for owner, p := range s.plugins {
			for _, t := range g.Contributions.Tools(user, p) {
				s.tools = append(s.tools, &NamedTool{
					PluginID: p.ID, Tool: t.Name, Description: t.Description, Parameters: t.Parameters, Listed: t.Listed, LowRisk: t.LowRisk, owner: owner,
				})
			}
		}
		err := g.Catalogue.give(user, s.tools)
		s.tools = slices.DeleteFunc(s.tools, func(t *NamedTool) bool { return t.Name == "" })
		slices.SortFunc(s.tools, func(a, b *NamedTool) int { return strings.Compare(a.Name, b.Name) })
		s.index = sync.OnceValue(func() *search.Index { return g.Catalogue.indexer.Index(s.texts()) })
		return s, err
	})
}

func (s *shelf) texts() []search.Entry {
	entries := make([]search.Entry, len(s.tools))
	for i, t := range s.tools {
		m := s.plugins[t.owner].Manifest
		entries[i] = search.Entry{Title: t.Tool, Context: append([]string{m.Name, m.ID}, m.Keywords...), Description: t.Description}
	}
	return entries
}

func (s *shelf) find(name string) (at int, found bool) {
	return slices.BinarySearchFunc(s.tools, name, func(t *NamedTool, name string) int { return strings.Compare(t.Name, name) })
}

// shelfFor also says which of the shelf's tools the session may know of.
func (g *Gate) shelfFor(token *permission.Token, session *permission.Session) (s *shelf, allow func(tool int) bool, err error) {
	g.awaitFirstLoads(session.User)
	if s, err = g.shelf(session.User); err != nil {
		return nil, nil, err
	}
	visible := make([]bool, len(s.plugins))
	for i, p := range s.plugins {
		_, err := g.visible(token, session, p.ID)
		visible[i] = err == nil
	}
	return s, func(tool int) bool { return visible[s.tools[tool].owner] }, nil
}

// ToolsAfter returns, by name, the tools that the caller can use and whose names follow that one. They are shared.
func (g *Gate) ToolsAfter(caller permission.Caller, name string) (tools []*NamedTool, err error) {
	session, err := g.Authority.Resolve(caller)
	if err != nil || session.Mode == permission.ModePlan {
		return nil, err
	}
	s, allow, err := g.shelfFor(caller.Token, &session)
	if err != nil {
		return nil, err
	}
	for at, _ := s.find(name); at < len(s.tools); at++ {
		if allow(at) && s.tools[at].Name != name {
			tools = append(tools, s.tools[at])
		}
	}
	return tools, nil
}

// ToolMatches is the answer of tool_search.
type ToolMatches struct {
	OK    bool         `json:"ok"`
	Tools []*NamedTool `json:"tools"`
	Hint  string       `json:"hint"`
}

// SearchTools ranks the tools that the caller can use. A zero limit is the usual one.
func (g *Gate) SearchTools(caller permission.Caller, query string, limit int) (*ToolMatches, error) {
	limit, err := search.Limit(limit, usualMatches, maxMatches)
	if err != nil {
		return nil, err
	}
	session, err := g.Authority.Resolve(caller)
	if err != nil {
		return nil, err
	}
	if session.Mode == permission.ModePlan {
		return &ToolMatches{OK: true, Hint: errPlanMode.Message}, nil
	}
	s, allow, err := g.shelfFor(caller.Token, &session)
	if err != nil {
		return nil, err
	}
	matches := &ToolMatches{OK: true, Hint: "Call one with ghost_call, giving its ghost_id and tool."}
	if at, found := s.find(strings.TrimSpace(query)); found && allow(at) {
		matches.Tools = s.tools[at : at+1]
		return matches, nil
	}
	best, total, err := s.index().Search(search.Query{Text: query, Limit: limit, AnyWord: true, Allow: allow})
	for _, at := range best {
		matches.Tools = append(matches.Tools, s.tools[at])
	}
	if total == 0 {
		matches.Hint = "No tool matches. Try other words, or see what each plugin is for with ghost_list."
	} else if total > limit {
		matches.Hint += fmt.Sprintf(" %d more match no better.", total-limit)
	}
	return matches, err
}

func (g *Gate) awaitFirstLoads(user plugin.UserID) {
	if g.Instances.Sharing != nil {
		g.Instances.Learn(context.Background(), user, nil)
		return
	}
	if time.Now().Before(g.Catalogue.graceEnds) {
		ctx, cancel := context.WithDeadline(context.Background(), g.Catalogue.graceEnds)
		defer cancel()
		g.awaitLoads(ctx, user, g.Registry.List())
	}
}

// awaitLoads returns once none of the plugins is still loading, or when ctx ends.
func (g *Gate) awaitLoads(ctx context.Context, user plugin.UserID, plugins []*plugin.Plugin) {
	for _, p := range plugins {
		g.Instances.AwaitLoad(ctx, user, p)
	}
}
