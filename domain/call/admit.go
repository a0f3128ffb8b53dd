package call

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"plughost/domain/files"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
)

// subject is what a call is about. A card keeps it to repeat the checks, and so never holds the arguments.
type subject struct {
	gate     *Gate
	caller   permission.Caller
	pluginID string
	// tool is empty for grant_only, and for a Method.
	tool string
}

func (c *passage) subject() subject {
	s := subject{c.Gate, c.Caller, c.PluginID, c.Tool}
	if c.Handover.GrantOnly || c.Method != "" {
		s.tool = ""
	}
	return s
}

// admit takes a new look at the session, the plugin and the tool.
func (c *passage) admit(ctx context.Context) (err error) {
	user := c.Caller.Token.User
	if p, err := c.Registry.Get(c.PluginID); err == nil && c.Caller.Token.Ceiling.Allows(p.ID) {
		if err := c.Instances.Load(ctx, user, p); err != nil {
			return err
		}
	}
	// On every pass, since a server may have listed its tools meanwhile.
	if strings.HasPrefix(c.Tool, NamePrefix) {
		c.Tool = c.ownName(user, c.PluginID, c.Tool)
	}
	c.session, c.plugin, c.tool, err = c.subject().admit()
	switch {
	case err != nil && plugin.CodeOf(err) == plugin.CodeToolNotFound && c.relist(ctx):
		return errAgain
	case err == nil && c.Method != "" && (!c.plugin.Manifest.IsServer() || !c.plugin.MayRun(c.plugin.Manifest.Server(""))):
		return plugin.Errorf(plugin.CodeUnsupported, "%s does not take %.80s.", c.plugin.Manifest.Name, c.Method)
	}
	return err
}

// admit holds the checks that come before everything else: the session, the plugin, the tool and the mode.
func (s subject) admit() (session permission.Session, p *plugin.Plugin, tool *plugin.Tool, err error) {
	if session, err = s.gate.Authority.Resolve(s.caller); err != nil {
		return session, nil, nil, err
	}
	if p, err = s.gate.visible(s.caller.Token, &session, s.pluginID); err != nil {
		return session, nil, nil, err
	}
	if s.tool != "" {
		if tool = s.gate.Contributions.Tool(session.User, p, s.tool); tool == nil && !s.gate.mayHave(session.User, p, s.tool) {
			return session, nil, nil, s.gate.errNoTool(session.User, p, s.tool)
		}
	}
	if session.Mode == permission.ModePlan {
		return session, nil, nil, errPlanMode
	}
	return session, p, tool, nil
}

// mayHave reports whether the tool could be that of a server whose tools are not known.
func (g *Gate) mayHave(user plugin.UserID, p *plugin.Plugin, tool string) bool {
	return g.Contributions.Loaded(user, p) && g.unheardServer(user, p, tool) != nil
}

// stillAdmitted is admit for a call that is waiting, which the end of its session cancels.
func (s subject) stillAdmitted() (*plugin.Plugin, error) {
	_, p, _, err := s.admit()
	if err != nil && (plugin.CodeOf(err) == plugin.CodeNotFound || plugin.CodeOf(err) == plugin.CodeUnauthorized) {
		return nil, plugin.Errorf(plugin.CodeSetupCancelled, "The session ended while the call waited.")
	}
	return p, err
}

var errPlanMode = plugin.Errorf(plugin.CodeDisabledInPlan, "The session is in Plan mode, in which no plugin can be used.")

// visible is the one rule by which calls, listings and manuals find a plugin.
func (g *Gate) visible(token *permission.Token, session *permission.Session, pluginID string) (*plugin.Plugin, error) {
	p, err := g.Registry.Get(pluginID)
	switch {
	case err != nil || !token.Ceiling.Allows(pluginID):
		return nil, registry.NotFound(pluginID)
	case g.disabledIn(session, p):
		return nil, plugin.Errorf(plugin.CodeDisabledInWorkdir, "The user has switched %s off for this working directory.", p.Manifest.Name)
	case len(p.Reach.OnlyIn) > 0 && !g.within(p.Reach.OnlyIn, session):
		return nil, plugin.Errorf(plugin.CodeDisabledInWorkdir, "%s belongs to another project than this session's working directory.", p.Manifest.Name)
	}
	if err := runnable(p); err != nil {
		return nil, err
	}
	return p, nil
}

func runnable(p *plugin.Plugin) error {
	switch {
	case !p.Enabled:
		return plugin.Errorf(plugin.CodeGhostAsleep, "%s is disabled. The user can enable it in the plughost console.", p.Manifest.Name)
	case p.Unread:
		return plugin.Errorf(plugin.CodeNotAvailable, "%s did not load. %s", p.Manifest.Name, p.LoadError)
	case p.LoadError != "":
		return plugin.Errorf(plugin.CodeGhostCrashed, "%s did not load. The plughost console shows the user why.", p.Manifest.Name)
	}
	return nil
}

func (g *Gate) disabledIn(session *permission.Session, p *plugin.Plugin) bool {
	return session.Workdir != "" && g.within(g.Grants.Subjects(session.User, p.Installation, permission.GrantDisabledIn), session)
}

// within goes by a member's text alone, or it would tell where the server's links lead.
func (g *Gate) within(folders []string, session *permission.Session) bool {
	workdir := session.Workdir
	return workdir != "" && slices.ContainsFunc(folders, func(dir string) bool {
		return files.Within(dir, workdir) || g.Authority.IsAdmin(session.User) && files.Within(files.RealPath(dir), files.RealPath(workdir))
	})
}

func (g *Gate) errNoTool(user plugin.UserID, p *plugin.Plugin, tool string) error {
	if plugin.PermissionTools.Among(p.Revoked) {
		return plugin.Errorf(plugin.CodeToolNotFound, "The user has revoked the permission of %s to offer tools.", p.Manifest.Name)
	}
	if !g.Contributions.Loaded(user, p) {
		_, cause := g.Instances.Status(user, p)
		return plugin.Errorf(plugin.CodeToolNotFound, "%s is not loaded, so it has no tools: %.500s", p.Manifest.Name, cmp.Or(cause, "it is starting"))
	}
	if !p.Reach.Offers(tool) && slices.ContainsFunc(g.Contributions.ToolsOff(user, p), func(t plugin.Tool) bool { return t.Name == tool }) {
		return plugin.Errorf(plugin.CodeToolNotFound, "The user has switched the tool %q of %s off.", tool, p.Manifest.Name)
	}
	var names []string
	for _, t := range g.Contributions.Tools(user, p) {
		names = append(names, t.Name)
	}
	err := plugin.Errorf(plugin.CodeToolNotFound, "%s has no tool %.80q. Its tools: %s.", p.Manifest.Name, tool, cmp.Or(strings.Join(names, ", "), "none"))
	if p.Manifest.Tool("call_tool") != nil {
		err.Message += ` A tool from list_tools is called as tool "call_tool" with args {"name": ..., "args": {...}}.`
	}
	return err
}
