package call

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"

	"plughost/domain/interaction"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// requireSetup returns nil if the plugin is ready, and errAgain once a wait has made it so.
func (c *passage) requireSetup(ctx context.Context) (err error) {
	if c.assessment, err = c.Accounts.Judge(ctx, setup.Scope{User: c.session.User, Plugin: c.plugin}); err != nil {
		return err
	}
	ready := c.assessment.State == plugin.Ready
	if ready && (c.assessment.Reauth == nil || c.Plan == nil) {
		return nil
	}
	if err := setup.NeedsAdmin(c.plugin, c.assessment); err != nil {
		return err
	}
	plan := c.takePlan()
	waits := c.attended()
	switch {
	case ready && !waits:
		return nil // More scopes are only a suggestion.
	case !waits:
		return c.setupRequired(c.assessment)
	}

	subject := c.subject()
	waiter := setup.Waiter{
		User: c.session.User, PluginID: c.PluginID, SessionID: c.session.ID, TokenID: c.session.TokenID, Tool: c.label(),
		Admit: subject.stillAdmitted, Deadline: c.began.Add(c.Coordinator.Timeout), Hold: c.holdEnds(), Gone: c.Gone, Plan: plan,
	}
	if ready {
		waiter = waiter.Reconnecting(c.assessment.Reauth.Key)
	}
	ended := c.wait("Waiting for the user to set up "+c.plugin.Manifest.Name, c.setupURL(c.session.User, c.plugin))
	err = c.Coordinator.Wait(ctx, waiter)
	ended()
	holdEnded := errors.Is(err, interaction.ErrHoldEnded)
	if !holdEnded && plugin.CodeOf(err) != plugin.CodeSetupRequired {
		return cmp.Or(err, errAgain)
	}
	drift := err
	if c.plugin, err = c.Registry.Get(c.PluginID); err != nil {
		return err
	}
	current, err := c.Store.Assess(ctx, setup.Scope{User: c.session.User, Plugin: c.plugin})
	switch {
	case err != nil:
		return err
	case setup.NeedsAdmin(c.plugin, current) != nil:
		return errAgain
	case holdEnded && current.State == plugin.Ready && current.Reauth == nil:
		return errAgain // It was finished just in time.
	case holdEnded:
		return c.setupRequired(setup.ForReconnecting(c.plugin, current))
	default:
		return &plugin.Error{Code: plugin.CodeSetupRequired, Message: drift.Error(), Setup: current, SetupURL: c.setupURL(c.session.User, c.plugin)}
	}
}

// takePlan returns the agent's plan if it can be used, and nil for the host's own. A plan is for one card.
func (c *passage) takePlan() *setup.Plan {
	if c.Plan == nil {
		return nil
	}
	plan, err := setup.ReadPlan(c.Plan, setup.ForReconnecting(c.plugin, c.assessment))
	if c.Plan = nil; err != nil {
		c.planReplaced = "The host used its own plan instead of setup_plan: " + err.Error() + "."
	}
	return plan
}

// link returns an address in the console. On a team's host it says whose it is, so that anyone else is told so.
func (g *Gate) link(user plugin.UserID, path string, query url.Values) string {
	if g.Authority.IsTeam() {
		query.Set("for", string(user))
	}
	return strings.TrimSuffix(g.ConsoleURL+path+"?"+query.Encode(), "?")
}

func (g *Gate) setupURL(user plugin.UserID, p *plugin.Plugin) string {
	return g.link(user, "/setup/"+url.PathEscape(p.ID), url.Values{})
}

func (g *Gate) errSetupRequired(user plugin.UserID, p *plugin.Plugin, assessment *plugin.Assessment) *plugin.Error {
	err := plugin.Errorf(plugin.CodeSetupRequired,
		"%s needs to be set up. Ask the user to open %s and finish there; never ask for a key or password in the chat.",
		p.Manifest.Name, g.setupURL(user, p))
	err.Setup, err.SetupURL = assessment, g.setupURL(user, p)
	return err
}

func (c *passage) setupRequired(assessment *plugin.Assessment) error {
	return c.forChat(c.errSetupRequired(c.session.User, c.plugin, assessment), "needs to be set up")
}

// forChat rewords a refusal for a chat that others may read. The guidance holds no link and no
// text of the plugin's author: only its id, whose grammar leaves no room for a mention or markup.
func (c *passage) forChat(err *plugin.Error, need string) error {
	if c.session.Surface == permission.SurfaceIM {
		err.Guidance = "The plugin \"" + c.PluginID + "\" " + need + " before it can run. " +
			"Its owner can do that in the plughost console on their own computer, and then ask again. Never send a key or password in this chat."
		err.Message = err.Guidance
	}
	return err
}
