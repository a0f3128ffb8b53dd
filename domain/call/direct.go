package call

import (
	"context"
	"slices"
	"strings"
	"time"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// CallByName is Call for a tool that the client knows by a name of its own.
func (g *Gate) CallByName(ctx context.Context, name string, request Request) (Outcome, error) {
	began := time.Now()
	tool, err := g.resolve(ctx, request.Caller, name)
	if err == nil {
		request.PluginID, request.Tool, request.Direct = tool.PluginID, tool.Tool, true
		return g.Call(ctx, request)
	}
	request.PluginID, request.Tool = tool.PluginID, shorten(name, maxNameChars)
	c := &passage{Gate: g, Request: request, began: began}
	c.audit(err)
	return Outcome{}, c.fail(ctx, err, notExecuted)
}

// ownName lets ghost_call take the name that a tool is listed under. A tool that has that name itself comes first.
func (g *Gate) ownName(user plugin.UserID, pluginID, name string) string {
	if p, err := g.Registry.Get(pluginID); err != nil || g.Contributions.Tool(user, p, name) != nil {
		return name
	}
	if tool := g.listedAs(user, name); tool.PluginID == pluginID {
		return tool.Tool
	}
	return name
}

// listedAs returns the tool that the user's list now has under that name, or none.
func (g *Gate) listedAs(user plugin.UserID, name string) ToolRef {
	if s, err := g.shelf(user); err == nil {
		if at, found := s.find(name); found {
			return ToolRef{s.tools[at].PluginID, s.tools[at].Tool}
		}
	}
	return ToolRef{}
}

// resolve gives one answer for every name that is not in the caller's list, whatever the reason.
func (g *Gate) resolve(ctx context.Context, caller permission.Caller, name string) (ToolRef, error) {
	session, err := g.Authority.Resolve(caller)
	if err != nil {
		return ToolRef{}, err
	}
	tool, known := g.Catalogue.meaning(session.User, name)
	if session.Mode == permission.ModePlan {
		return tool, errPlanMode
	}
	if known && g.offers(caller.Token, &session, tool) {
		return tool, nil
	}

	// The tool may be new, or its plugin still loading.
	g.awaitLoads(ctx, session.User, slices.DeleteFunc(g.Registry.List(), func(p *plugin.Plugin) bool {
		id := safe(p.ID)
		return (known && p.ID != tool.PluginID) || !strings.HasPrefix(name, NamePrefix+id[:min(len(id), minNamedID)])
	}))
	if ctx.Err() != nil {
		return tool, context.Cause(ctx)
	}
	if !known {
		s, err := g.shelf(session.User)
		if err != nil {
			return tool, err
		}
		if at, found := s.find(name); found {
			tool = ToolRef{s.tools[at].PluginID, s.tools[at].Tool}
		} else {
			tool = ToolRef{g.unheardOwner(caller.Token, &session, name), name}
		}
	}
	if !g.offers(caller.Token, &session, tool) {
		return tool, plugin.Errorf(plugin.CodeToolNotFound, "No tool is named %.80q now. tool_search finds those that there are.", name)
	}
	return tool, nil
}

func (g *Gate) offers(token *permission.Token, session *permission.Session, tool ToolRef) bool {
	p, err := g.visible(token, session, tool.PluginID)
	return err == nil && (g.Contributions.Tool(session.User, p, tool.Tool) != nil || g.mayHave(session.User, p, tool.Tool))
}

// unheardOwner returns the plugin with the longest id that starts the name and whose server has not listed its tools.
func (g *Gate) unheardOwner(token *permission.Token, session *permission.Session, name string) (id string) {
	for _, p := range g.Registry.List() {
		if len(p.ID) > len(id) && strings.HasPrefix(name, ToolRef{PluginID: p.ID}.plainName()) && g.offers(token, session, ToolRef{p.ID, name}) {
			id = p.ID
		}
	}
	return id
}
