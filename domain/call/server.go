package call

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/setup"
)

// offerPatience is inside the 10 s that the least patient client gives a server to answer its handshake.
const offerPatience = 8 * time.Second

// Offering is one plugin as an MCP client of it alone sees it.
type Offering struct {
	Plugin *plugin.Plugin
	// Greeting is nil unless the plugin is an MCP server that has been heard from.
	Greeting *plugin.Greeting
	// Tools are those that are switched on, and none in Plan mode. They are shared.
	Tools []plugin.Tool
	// Unknown says why an MCP server's tools are not known, or is nil.
	Unknown *plugin.Error
}

// Offer describes a plugin from what is remembered. A server that is set up and has never been heard from gets a moment to answer.
func (g *Gate) Offer(ctx context.Context, caller permission.Caller, pluginID string) (*Offering, error) {
	session, err := g.Authority.Resolve(caller)
	if err != nil {
		return nil, err
	}
	p, err := g.visible(caller.Token, &session, pluginID)
	if err != nil {
		return nil, err
	}
	offering := &Offering{Plugin: p}
	if session.Mode != permission.ModePlan {
		patient, cancel := context.WithTimeoutCause(ctx, offerPatience, plugin.Errorf(plugin.CodeNotAvailable, "%s is still starting.", p.Manifest.Name))
		defer cancel()
		g.Instances.AwaitLoad(patient, session.User, p)
		if unheard := g.Contributions.Unheard(session.User, p); len(unheard) > 0 {
			if err := g.survey(patient, session, p, unheard); err != nil && p.Manifest.IsServer() {
				offering.Unknown = g.explain(patient, session.User, p.ID, err)
			}
		}
		offering.Tools = g.Contributions.Tools(session.User, p)
	}
	offering.Greeting = g.Contributions.Greeting(session.User, p)
	return offering, nil
}

// Check starts a plugin's MCP servers and lists their tools afresh. It asks the user nothing: a server that needs setup is SETUP_REQUIRED.
func (g *Gate) Check(ctx context.Context, user plugin.UserID, pluginID string) error {
	for {
		p, err := g.Registry.Get(pluginID)
		if err != nil {
			return err
		}
		if err := runnable(p); err != nil {
			return err
		}
		var servers []*plugin.Server
		for i := range p.Manifest.Servers {
			if server := &p.Manifest.Servers[i]; p.MayRun(server) {
				servers = append(servers, server)
			}
		}
		if len(servers) == 0 {
			return plugin.Errorf(plugin.CodeInvalidRequest, "%s has no MCP server that may run.", p.Manifest.Name)
		}
		switch err := g.survey(ctx, permission.Session{User: user}, p, servers); {
		case err == nil:
			return nil
		case !errors.Is(err, registry.ErrChanged):
			return g.explain(ctx, user, p.ID, err)
		}
	}
}

// survey tries every server, and returns the first failure.
func (g *Gate) survey(ctx context.Context, session permission.Session, p *plugin.Plugin, servers []*plugin.Server) (failure error) {
	if err := g.needsSetup(ctx, session.User, p); err != nil {
		return err
	}
	for _, server := range servers {
		err := g.Instances.Survey(ctx, session.User, p, g.placeOf(session, p, server))
		if refusedUnrun(err) {
			if required := g.needsSetup(ctx, session.User, p); required != nil {
				return required
			}
		}
		if failure == nil {
			failure = err
		}
	}
	return failure
}

// needsSetup returns SETUP_REQUIRED for a plugin that is not ready.
func (g *Gate) needsSetup(ctx context.Context, user plugin.UserID, p *plugin.Plugin) error {
	assessment, err := g.Accounts.Judge(ctx, setup.Scope{User: user, Plugin: p})
	if err != nil || assessment.State == plugin.Ready {
		return err
	}
	if err := setup.NeedsAdmin(p, assessment); err != nil {
		return err
	}
	return g.errSetupRequired(user, p, assessment)
}

// placeOf says which of a plugin's processes serves a session. server is nil for the script.
func (g *Gate) placeOf(session permission.Session, p *plugin.Plugin, server *plugin.Server) registry.Place {
	switch {
	case server != nil && server.ID != "":
		return registry.Place{Server: server.ID}
	case p.Manifest.Runtime.PerWorkspace:
		return registry.Place{Workspace: g.Files.Workspace(session)}
	default:
		return registry.Place{}
	}
}

func refusedUnrun(err error) bool {
	refusal, ok := errors.AsType[*plugin.Error](err)
	return ok && refusal.NotExecuted
}

// couldName reports whether the name could be that of one of the server's tools, under either of a tool's names.
func couldName(p *plugin.Plugin, server *plugin.Server, name string) bool {
	if strings.HasPrefix(name, ToolRef{PluginID: p.ID}.plainName()) {
		return server.ID == "" || strings.HasPrefix(name, ToolRef{p.ID, server.ID + "_"}.plainName())
	}
	return p.Reach.Offers(name) && (server.ID == "" || strings.HasPrefix(name, server.ID+"_"))
}

// unheardServer returns the first server that has not listed its tools and could have that one, or nil.
func (g *Gate) unheardServer(user plugin.UserID, p *plugin.Plugin, tool string) *plugin.Server {
	for _, server := range g.Contributions.Unheard(user, p) {
		if couldName(p, server, tool) {
			return server
		}
	}
	return nil
}

// relist asks a running server for its tools once more, since a tool can be called before its announcement has been read.
func (c *passage) relist(ctx context.Context) (asked bool) {
	p, err := c.visible(c.Caller.Token, &c.session, c.PluginID)
	if err != nil || c.relisted || c.session.Mode == permission.ModePlan {
		return false
	}
	c.relisted = true
	for i := range p.Manifest.Servers {
		server := &p.Manifest.Servers[i]
		if !couldName(p, server, c.Tool) {
			continue
		}
		if instance := c.Instances.Running(c.session.User, p, c.placeOf(c.session, p, server)); instance != nil {
			asked = instance.ListTools(ctx) == nil || asked
			instance.Release()
		}
	}
	return asked
}

// Subscribe keeps a plugin's server subscribed to a resource until life ends, across restarts and other clients' leaving.
// Its updates reach every listener of the plugin. ctx bounds the request itself.
func (g *Gate) Subscribe(ctx, life context.Context, caller permission.Caller, pluginID, uri string) (err error) {
	params, err := json.Marshal(map[string]string{"uri": uri}, lenient)
	if err != nil {
		return err
	}
	life, end := context.WithCancel(life)
	defer func() {
		if err != nil {
			end()
		}
	}()
	session, p, _, err := subject{gate: g, caller: caller, pluginID: pluginID}.admit()
	if err == nil && p.Manifest.IsServer() { // The gate refuses any other.
		err = g.Instances.Follow(life, session.User, p, g.placeOf(session, p, nil), uri)
	}
	if err == nil {
		_, err = g.Call(ctx, Request{Caller: caller, PluginID: pluginID, Method: plugin.MethodSubscribe, Args: params, Unattended: true})
	}
	return err
}
