package call

import (
	"cmp"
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
	// tool is empty for grant_only.
	tool string
}

func (c *passage) subject() subject {
	s := subject{c.Gate, c.Caller, c.PluginID, c.Tool}
	if c.Handover.GrantOnly {
		s.tool = ""
	}
	return s
}

// admit holds the checks that come before everything else: the session, the plugin, the tool and the mode.
func (s subject) admit() (permission.Session, *plugin.Plugin, error) {
	session, err := s.gate.Authority.Resolve(s.caller)
	if err != nil {
		return session, nil, err
	}
	p, err := s.gate.visible(s.caller.Token, &session, s.pluginID)
	switch {
	case err != nil:
		return session, nil, err
	case s.tool != "" && p.Manifest.Tool(s.tool) == nil:
		return session, nil, errNoTool(p, s.tool)
	case session.Mode == permission.ModePlan:
		return session, nil, errPlanMode
	}
	return session, p, nil
}

// stillAdmitted is admit for a call that is waiting, which the end of its session cancels.
func (s subject) stillAdmitted() (*plugin.Plugin, error) {
	_, p, err := s.admit()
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
	case !p.Enabled:
		return nil, plugin.Errorf(plugin.CodeGhostAsleep, "%s is disabled. The user can enable it in the plughost console.", p.Manifest.Name)
	case p.LoadError != "":
		return nil, plugin.Errorf(plugin.CodeGhostCrashed, "%s did not load. The plughost console shows the user why.", p.Manifest.Name)
	}
	return p, nil
}

func (g *Gate) disabledIn(session *permission.Session, p *plugin.Plugin) bool {
	if session.Workdir == "" {
		return false
	}
	return slices.ContainsFunc(g.Grants.Subjects(session.User, p.Installation, permission.GrantDisabledIn), func(dir string) bool {
		return files.Within(dir, session.Workdir) || files.Within(files.RealPath(dir), files.RealPath(session.Workdir))
	})
}

func errNoTool(p *plugin.Plugin, tool string) error {
	var names []string
	for _, t := range p.Manifest.Tools {
		names = append(names, t.Name)
	}
	err := plugin.Errorf(plugin.CodeToolNotFound, "%s has no tool %.80q. Its tools: %s.", p.Manifest.Name, tool, cmp.Or(strings.Join(names, ", "), "none"))
	if p.Manifest.Tool("call_tool") != nil {
		err.Message += ` A tool from list_tools is called as tool "call_tool" with args {"name": ..., "args": {...}}.`
	}
	return err
}
