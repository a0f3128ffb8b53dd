// Package call is the gate: every tool call, from every transport, passes Gate.Call.
package call

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/interaction"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/setup"
)

// Auditor takes entries for the audit log without blocking.
type Auditor interface {
	Record(entry plugin.AuditEntry)
}

// Gate holds what a call passes on its way to a plugin.
type Gate struct {
	Authority   *permission.Authority
	Registry    *registry.Registry
	Instances   *registry.Instances
	Store       *setup.Store
	Accounts    *setup.Accounts
	Coordinator *setup.Coordinator
	Board       *interaction.Board
	Audit       Auditor
	// ConsoleURL is where the user finds the cards.
	ConsoleURL string
	// CallTimeout, if set, replaces the timeout of each plugin's format.
	CallTimeout time.Duration
	Log         *slog.Logger
}

// Request is one call. Nothing in it is kept once Gate.Call has returned.
type Request struct {
	Caller   permission.Caller
	PluginID string
	Tool     string
	// Args is a valid JSON object, or nil.
	Args jsontext.Value
	// Hold, if set, is the longest that the caller can wait for the user.
	Hold time.Duration
	// Progress, if set, hears that the call is alive, with a note for the user if there is one. It must not block.
	Progress func(note string)
}

// passage is one call on its way through the gate.
type passage struct {
	*Gate
	Request
	began  time.Time
	waited time.Duration
}

// Call runs a tool at most once, and only after every check has passed. The error is a
// *plugin.Error whose message says whether the tool may have run.
func (g *Gate) Call(ctx context.Context, request Request) (jsontext.Value, error) {
	c := passage{Gate: g, Request: request, began: time.Now()}
	var result jsontext.Value
	instance, p, err := c.enter(ctx)
	if err != nil {
		err = c.explain(ctx, err, notExecuted)
	} else {
		result, err = c.dispatch(ctx, instance, p)
		instance.Release()
	}
	token := request.Caller.Token
	g.Audit.Record(plugin.AuditEntry{
		At: c.began, User: token.User, Actor: token.ID, Action: "call", PluginID: request.PluginID, Target: request.Tool,
		Outcome: plugin.OutcomeOf(err), Duration: time.Since(c.began), Wait: c.waited,
	})
	return result, err
}

// enter returns the plugin's process once the gate is open. After any wait it starts from the top.
func (c *passage) enter(ctx context.Context) (*registry.Instance, *plugin.Plugin, error) {
	for ctx.Err() == nil {
		session, p, err := c.admit()
		if err != nil {
			return nil, nil, err
		}
		unmet, err := c.Accounts.Unmet(ctx, setup.Scope{User: session.User, Plugin: p})
		if err != nil {
			return nil, nil, err
		}
		if unmet != nil {
			if err := c.awaitSetup(ctx, session, p, unmet); err != nil {
				return nil, nil, err
			}
			continue
		}
		if p.Manifest.Tool(c.Tool).AlwaysAsk {
			return nil, nil, plugin.Errorf(plugin.CodeApprovalRequired, "Each call of %s needs the user's approval, which this host cannot ask for.", c.Tool)
		}
		instance, err := c.Instances.Acquire(ctx, session.User, p)
		if errors.Is(err, registry.ErrChanged) {
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		// Starting a process takes time too.
		if _, current, err := c.admit(); err == nil && current == p && ctx.Err() == nil {
			return instance, p, nil
		}
		instance.Release()
	}
	return nil, nil, context.Cause(ctx)
}

// admit holds the checks that read only memory: the session, the plugin, the tool and the mode.
func (c *passage) admit() (permission.Session, *plugin.Plugin, error) {
	session, err := c.Authority.Resolve(c.Caller)
	if err != nil {
		return session, nil, err
	}
	p, err := c.visible(c.Caller.Token, c.PluginID)
	switch {
	case err != nil:
		return session, nil, err
	case p.Manifest.Tool(c.Tool) == nil:
		return session, nil, errNoTool(p, c.Tool)
	case session.Mode == permission.ModePlan:
		return session, nil, errPlanMode
	}
	return session, p, nil
}

var errPlanMode = plugin.Errorf(plugin.CodeDisabledInPlan, "The session is in Plan mode, in which no plugin can be used.")

func (g *Gate) visible(token *permission.Token, pluginID string) (*plugin.Plugin, error) {
	p, err := g.Registry.Get(pluginID)
	switch {
	case err != nil || !token.Ceiling.Allows(pluginID):
		return nil, registry.NotFound(pluginID)
	case !p.Enabled:
		return nil, plugin.Errorf(plugin.CodeGhostAsleep, "%s is disabled. The user can enable it in the plughost console.", p.Manifest.Name)
	case p.LoadError != "":
		return nil, plugin.Errorf(plugin.CodeGhostCrashed, "%s did not load. The plughost console shows the user why.", p.Manifest.Name)
	}
	return p, nil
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

func (c *passage) awaitSetup(ctx context.Context, session permission.Session, p *plugin.Plugin, unmet *plugin.Assessment) error {
	setupURL := c.ConsoleURL + "/setup/" + url.PathEscape(p.ID)
	if session.Surface == permission.SurfaceInteractive || (session.Surface == permission.SurfaceAuto && c.Board.Watched(session.User)) {
		if c.Progress != nil {
			c.Progress("Waiting for the user to set up " + p.Manifest.Name + " at " + setupURL)
		}
		began := time.Now()
		err := c.Coordinator.Wait(ctx, c.waiter(session))
		c.waited += time.Since(began)
		if !errors.Is(err, setup.ErrHoldEnded) && plugin.CodeOf(err) != plugin.CodeSetupRequired {
			return err
		}
		if p, err = c.Registry.Get(p.ID); err != nil {
			return err
		}
		if unmet, err = c.Store.Assess(ctx, setup.Scope{User: session.User, Plugin: p}); err != nil {
			return err
		}
	}
	err := plugin.Errorf(plugin.CodeSetupRequired,
		"%s needs to be set up. Ask the user to open %s and finish there; never ask for a key or password in the chat.", p.Manifest.Name, setupURL)
	err.Setup, err.SetupURL = unmet, setupURL
	return err
}

func (c *passage) waiter(session permission.Session) setup.Waiter {
	// The card keeps its own copy, without the arguments; and c stays off the heap for calls that never wait.
	checks := passage{Gate: c.Gate, Request: Request{Caller: c.Caller, PluginID: c.PluginID, Tool: c.Tool}}
	w := setup.Waiter{
		User: session.User, PluginID: c.PluginID, SessionID: session.ID, Tool: c.Tool,
		Deadline: c.began.Add(c.Coordinator.Timeout),
		Admit: func() (*plugin.Plugin, error) {
			_, p, err := checks.admit()
			if err != nil && (plugin.CodeOf(err) == plugin.CodeNotFound || plugin.CodeOf(err) == plugin.CodeUnauthorized) {
				return nil, plugin.Errorf(plugin.CodeSetupCancelled, "The session ended while the call waited.")
			}
			return p, err
		},
	}
	if c.Hold > 0 {
		w.Hold = c.began.Add(c.Hold)
	}
	return w
}

// What every failure that is not the plugin's own ends with.
const (
	notExecuted = " The call was not executed. Do not retry it until the user says so."
	mayHaveRun  = " The call may have run, so check its effect before repeating it."
)

// explain turns any failure into one that an agent may read.
func (c *passage) explain(ctx context.Context, err error, fate string) *plugin.Error {
	explained := plugin.Error{Code: plugin.CodeInternal, Message: "plughost failed. Its log has the cause."}
	if coded, ok := errors.AsType[*plugin.Error](err); ok {
		explained = *coded
	} else if ctx.Err() != nil {
		explained = plugin.Error{Code: plugin.CodeCancelled, Message: "The caller withdrew."}
	} else {
		c.Log.Error("a call failed", "plugin", c.PluginID, "error", err)
	}
	if !explained.FromPlugin {
		explained.Message = strings.TrimSuffix(explained.Message, ".") + "." + fate
	}
	return &explained
}
