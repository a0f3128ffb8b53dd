// Package call is the gate: every tool call, from every transport, passes Gate.Call.
package call

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/broker"
	"plughost/domain/contribution"
	"plughost/domain/files"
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
	Authority     *permission.Authority
	Grants        *permission.Grants
	Files         *files.Service
	Contributions *contribution.Registry
	Calls         *broker.Calls
	Registry      *registry.Registry
	Instances     *registry.Instances
	Store         *setup.Store
	Accounts      *setup.Accounts
	Coordinator   *setup.Coordinator
	Board         *interaction.Board
	Audit         Auditor
	// ConsoleURL is where the user finds the cards.
	ConsoleURL string
	// CallTimeout, if set, replaces the timeout of each plugin's format.
	CallTimeout time.Duration
	Log         *slog.Logger

	// Catalogue names the tools and finds them.
	Catalogue *Catalogue

	rosters   rosters
	listeners listeners
	waiting   atomic.Int64
	// others is nil on a host without a cluster.
	others *others
}

// Request is one call. Nothing in it is kept once Gate.Call has returned.
type Request struct {
	Caller   permission.Caller
	PluginID string
	Tool     string
	// Args is a valid JSON object, or nil.
	Args     jsontext.Value
	Handover files.Handover
	// Direct is set when the client listed the tool under its own name.
	Direct bool
	// Plan is the agent's unchecked setup plan, or nil.
	Plan jsontext.Value
	// Hold, if set, is the longest that the caller can wait for the user.
	Hold time.Duration
	// Progress, if set, hears that the call is alive, with a note for the user if there is one. It must not block.
	Progress func(note string)
	// Invite is set by a caller that can put a card's link before the user, so that someone is there to
	// wait for. It hears of each card that the call waits on, and must not block.
	Invite func(link, message string)
	// Gone, once closed, ends the hold early. It does not touch a call that has been dispatched.
	Gone <-chan struct{}
	// Client is the MCP client that made the call, for an MCP server to reach.
	Client plugin.Client
	// Method replaces Tool in another request to a plugin that is an MCP server, such as resources/read.
	// Args are then its params. It needs no approval.
	Method plugin.Method
	// Unattended answers at once where the call would wait for the user, as a listing must.
	Unattended bool
}

// passage is one call on its way through the gate.
type passage struct {
	*Gate
	Request
	began  time.Time
	waited time.Duration

	// The latest look at the session and the plugin.
	session permission.Session
	plugin  *plugin.Plugin
	// tool is nil for grant_only, for a Method, and while the server that may have it is unheard.
	tool       *plugin.Tool
	assessment *plugin.Assessment

	// Each of these happens once at most: asking a running server for its tools, and entering the
	// gate again after a server refused to connect, or refused the call.
	relisted, reconnected, resent bool

	planReplaced string
	// approved is what the user agreed to for this call; cleared and handed are its files before
	// and after they are granted. Each lapses if the plugin is replaced meanwhile.
	approved permission.Right
	cleared  *files.Cleared
	handed   *files.Handed
	filesFor string

	// atHome is set for a call that another node has sent, and answer once this one has sent it.
	atHome bool
	answer *homeAnswer
}

// Call runs a tool at most once, and only after every check has passed. The error is a
// *plugin.Error whose message says whether the tool may have run.
func (g *Gate) Call(ctx context.Context, request Request) (Outcome, error) {
	if g.others != nil {
		// Only a call from another node is ended through its context.
		_, end := g.others.running.begin(context.Background(), g.others.link.Self())
		defer end()
	}
	c := &passage{Gate: g, Request: request, began: time.Now()}
	outcome, err := c.pass(ctx)
	c.audit(err)
	return outcome, err
}

func (c *passage) audit(err error) {
	token := c.Caller.Token
	c.Audit.Record(plugin.AuditEntry{
		At: c.began, User: token.User, Actor: token.ID, Action: "call", PluginID: c.PluginID, Target: cmp.Or(string(c.Method), c.Tool),
		Outcome: plugin.OutcomeOf(err), Duration: time.Since(c.began), Wait: c.waited,
	})
}

// pass goes through the gate, and once more if an MCP server refused the call without running it.
func (c *passage) pass(ctx context.Context) (Outcome, error) {
	instance, err := c.enter(ctx)
	switch {
	case err != nil:
		return Outcome{}, c.fail(ctx, err, notExecuted)
	case c.answer != nil:
		return c.answer.outcome, c.answer.err
	case c.Handover.GrantOnly:
		return c.conclude(c.handed.Receipt, ""), nil
	}
	outcome, err := c.dispatch(ctx, instance)
	if !refusedUnrun(err) {
		instance.Release()
		return outcome, err
	}
	// The server's session may belong to the sign-in that it has refused.
	instance.Retire()
	instance.Release()
	if c.resent {
		return Outcome{}, c.fail(ctx, err, notExecuted)
	}
	c.resent = true
	return c.pass(ctx)
}

// errAgain sends a call back to the top of the gate, as every wait does.
var errAgain = errors.New("look again")

// enter returns the plugin's process once the gate is open; for grant_only, or a call that went home, it starts none.
func (c *passage) enter(ctx context.Context) (*registry.Instance, error) {
	for ctx.Err() == nil {
		switch instance, err := c.attempt(ctx); {
		case refusedUnrun(err) && !c.reconnected:
			c.reconnected = true
		case !errors.Is(err, errAgain) && !errors.Is(err, registry.ErrChanged):
			return instance, err
		}
	}
	return nil, context.Cause(ctx)
}

// attempt is the order of the gate.
func (c *passage) attempt(ctx context.Context) (instance *registry.Instance, err error) {
	if err := c.requireCurrent(ctx); err != nil {
		return nil, err
	}
	if err := c.admit(ctx); err != nil {
		return nil, c.unlessHomeHasTool(ctx, err)
	}
	if err := c.requireSetup(ctx); err != nil {
		return nil, err
	}
	if err := c.requireTool(ctx); err != nil || c.answer != nil {
		return nil, err
	}
	if err := c.requireApproval(ctx); err != nil {
		return nil, err
	}
	if err := c.offerRoot(ctx); err != nil {
		return nil, err
	}
	// Before the files, whose tickets hold only on the node that makes them.
	if sent, err := c.sendHome(ctx); err != nil || sent {
		return nil, err
	}
	if err := c.handOverFiles(ctx); err != nil || c.Handover.GrantOnly {
		return nil, err
	}
	var server *plugin.Server
	if c.tool != nil && c.tool.Listed != nil {
		server = c.plugin.Manifest.Server(c.tool.Listed.ServerID)
	}
	return c.acquire(ctx, server)
}

// requireCurrent keeps a node from judging by what may be out of date. A call for which the user has done something
// does not fail for a short outage.
func (c *passage) requireCurrent(ctx context.Context) error {
	if c.waited > 0 {
		return c.Authority.OutlastOutage(ctx)
	}
	return c.Authority.RequireCurrent(ctx)
}

func (c *passage) acquire(ctx context.Context, server *plugin.Server) (*registry.Instance, error) {
	instance, waited, err := c.Instances.Acquire(ctx, c.session.User, c.plugin, c.placeOf(c.session, c.plugin, server))
	if err == nil && (waited || !c.Authority.IsCurrent()) {
		// Starting a process is a wait too. The next pass finds it running.
		instance.Release()
		return nil, errAgain
	}
	return instance, err
}

// requireTool starts the unheard server that may have the tool, since only that can say.
func (c *passage) requireTool(ctx context.Context) error {
	if c.tool != nil || c.subject().tool == "" {
		return nil
	}
	server := c.unheardServer(c.session.User, c.plugin, c.Tool)
	if server == nil {
		return errAgain
	}
	if err := c.offerRoot(ctx); err != nil {
		return err
	}
	if sent, err := c.sendHome(ctx); err != nil || sent {
		return err
	}
	instance, err := c.acquire(ctx, server)
	if err != nil {
		return err
	}
	defer instance.Release()
	return cmp.Or(instance.ListTools(ctx), errAgain)
}

// offerRoot asks whether the plugin may have the working directory, if it works on that and the user has not said.
func (c *passage) offerRoot(ctx context.Context) error {
	if c.session.Workdir != "" && (c.plugin.Manifest.Runtime.PerWorkspace || c.plugin.May(plugin.PermissionSessionContext)) {
		if asked, err := c.Files.OfferRoot(ctx, c.session, c.audience()); asked {
			return cmp.Or(err, errAgain)
		}
	}
	return nil
}

// handOverFiles asks what needs asking on one pass, and grants on the next, when the gate has been found still open.
func (c *passage) handOverFiles(ctx context.Context) (err error) {
	if c.Handover.Empty() {
		return nil
	}
	if c.filesFor != c.plugin.Installation {
		c.filesFor, c.handed = c.plugin.Installation, nil
		c.cleared, err = c.Files.Clear(ctx, c.Caller, c.session, c.plugin, c.Handover, c.audience())
		return cmp.Or(err, errAgain)
	}
	if c.handed == nil {
		c.handed, err = c.Files.Hand(ctx, c.cleared)
	}
	return err
}
