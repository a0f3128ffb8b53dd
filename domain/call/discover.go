package call

import (
	"cmp"
	"context"

	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/setup"
)

// Info is a plugin as an agent sees it.
type Info struct {
	ID      string            `json:"id"`
	Name    string            `json:"name"`
	Command string            `json:"command,omitzero"`
	Recall  string            `json:"recall,omitzero"`
	Manual  []plugin.Document `json:"manual,omitempty"`
	// Setup is left out if it cannot be evaluated; the gate then refuses the call.
	Setup *plugin.Assessment `json:"setup,omitzero"`
	Tools []plugin.Tool      `json:"tools"`
	// ToolsUnknown says what to do about an MCP server that has not listed its tools.
	ToolsUnknown string `json:"toolsUnknown,omitzero"`
}

// Listing is the answer of ghost_list.
type Listing struct {
	OK     bool   `json:"ok"`
	Ghosts []Info `json:"ghosts"`
	Hint   string `json:"hint"`
}

// Description is the answer of ghost_info.
type Description struct {
	OK    bool `json:"ok"`
	Ghost Info `json:"ghost"`
}

// List returns the plugins that the caller can use.
func (g *Gate) List(ctx context.Context, caller permission.Caller) (*Listing, error) {
	session, err := g.Authority.Resolve(caller)
	if err != nil {
		return nil, err
	}
	if session.Mode == permission.ModePlan {
		return &Listing{OK: true, Hint: errPlanMode.Message}, nil
	}
	listing := &Listing{OK: true, Hint: "No plugin is available. The user can install one at " + g.ConsoleURL + "."}
	for _, p := range g.usable(caller.Token, &session) {
		listing.Ghosts = append(listing.Ghosts, g.describe(ctx, session.User, p))
		listing.Hint = "Call a tool with ghost_call. Call it even if its plugin needs setup: the user is asked, and the call continues. " +
			"Read a manual with ghost_manual; the skill tool lists the plugins' skills."
	}
	return listing, nil
}

// Info describes one plugin that the caller can use.
func (g *Gate) Info(ctx context.Context, caller permission.Caller, pluginID string) (*Description, error) {
	p, err := g.discover(caller, pluginID)
	if err != nil {
		return nil, err
	}
	g.Instances.Learn(ctx, caller.Token.User, registry.Only(p.ID))
	return &Description{OK: true, Ghost: g.describe(ctx, caller.Token.User, p)}, nil
}

// usable returns, by id, the plugins that a session may know of.
func (g *Gate) usable(token *permission.Token, session *permission.Session) (plugins []*plugin.Plugin) {
	if session.Mode == permission.ModePlan {
		return nil
	}
	g.awaitFirstLoads(session.User)
	for _, installed := range g.Registry.List() {
		if p, err := g.visible(token, session, installed.ID); err == nil && g.servesAgents(session.User, p) {
			plugins = append(plugins, p)
		}
	}
	return plugins
}

// servesAgents is false for a plugin with a lifecycle that is not loaded, or that has only things for people.
func (g *Gate) servesAgents(user plugin.UserID, p *plugin.Plugin) bool {
	return !p.Manifest.Runtime.Loads || len(g.Contributions.Tools(user, p)) > 0 || len(g.Contributions.Skills(user, p)) > 0
}

// Visible returns a plugin if the session may know of it, whatever its mode.
func (g *Gate) Visible(token *permission.Token, session *permission.Session, pluginID string) (*plugin.Plugin, error) {
	return g.visible(token, session, pluginID)
}

// discover returns a plugin that the caller may read about, by the same checks that admit a call.
func (g *Gate) discover(caller permission.Caller, pluginID string) (*plugin.Plugin, error) {
	_, p, _, err := subject{gate: g, caller: caller, pluginID: pluginID}.admit()
	return p, err
}

func recall(m *plugin.Manifest) string { return cmp.Or(m.WhenToUse, m.Description) }

func (g *Gate) describe(ctx context.Context, user plugin.UserID, p *plugin.Plugin) Info {
	m := p.Manifest
	assessment, err := g.Store.Assess(ctx, setup.Scope{User: user, Plugin: p})
	if err != nil {
		g.Log.ErrorContext(ctx, "could not assess a plugin", "plugin", p.ID, "error", err)
	}
	info := Info{ID: p.ID, Name: m.Name, Command: m.Command, Recall: recall(m), Manual: m.Manuals, Setup: assessment, Tools: g.Contributions.Tools(user, p)}
	if m.IsServer() && len(info.Tools) == 0 && len(g.Contributions.Unheard(user, p)) > 0 {
		info.ToolsUnknown = "Its tools are known once it is set up and has started. Call it with the tool name that you expect: " +
			"the user is asked for what is missing, and if the name is wrong the answer lists the right ones."
	}
	return info
}
