package call

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"plughost/domain/cluster"
	"plughost/domain/files"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// A call to a plugin whose home is another node waits for setup and approval where it arrived, and passes the rest
// of the gate there. All of this is asked directly, since it holds arguments.
const askCall cluster.Question[sentCall, sentOutcome] = "calls.run"

type sentCall struct {
	ID                           string
	From                         cluster.Node
	Caller                       permission.SentCaller
	PluginID, Tool, PlanReplaced string
	Method                       plugin.Method
	Args                         []byte `json:"-"`
	Client                       *sentClient
	Handover                     files.Handover
	Approved                     permission.Right
	// HoldLeft is in nanoseconds.
	HoldLeft                    int64
	Direct, Unattended, Invites bool
}

func (c *sentCall) Cargo() *[]byte { return &c.Args }

type sentOutcome struct {
	Result []byte `json:"-"`
	Beside []byte
	Whole  bool
}

func (o *sentOutcome) Cargo() *[]byte { return &o.Result }

// others is what joins a gate to those of the other nodes.
type others struct {
	link      cluster.Link
	calls     awayCalls
	running   runningCalls
	listeners farListeners
}

// Join lets calls reach a plugin's home.
func (g *Gate) Join(link cluster.Link) {
	g.others = &others{link: link}
	g.others.calls.join(link)
	g.others.running.join(link)
	g.others.listeners.join(link, g.noticeHere)
	askCall.Answer(link, g.runSent)
}

// sendHome reports whether the call is another node's, and sets c.answer if so.
func (c *passage) sendHome(ctx context.Context) (sent bool, err error) {
	if c.others == nil || c.atHome {
		return c.atHome && c.turnBack(), nil
	}
	var outcome sentOutcome
	sent, err = c.Instances.SendHome(ctx, c.session.User, c.plugin, func(home cluster.Node) (err error) {
		if c.waited > 0 {
			c.others.link.Settle(ctx) // The home must know what the user has just done.
		}
		id := uuid.NewString()
		defer c.others.calls.follow(id, &c.Request)()
		outcome, err = askCall.AskDirectly(ctx, c.others.link, home, c.packed(id))
		return err
	})
	if !sent {
		return false, err
	}
	if _, worded := errors.AsType[*plugin.Error](err); err != nil && (!worded || errors.Is(err, cluster.ErrGone)) {
		err = c.fail(ctx, err, mayHaveRun)
	}
	c.answer = &homeAnswer{Outcome{Result: outcome.Result, Whole: outcome.Whole, beside: outcome.Beside}, err}
	return true, nil
}

// turnBack reports whether this node is no longer the home of a call that it was sent. The answer then has it sent on.
func (c *passage) turnBack() bool {
	err := c.Instances.RequireHome(c.Caller.Token.User, c.PluginID)
	if err != nil {
		c.answer = &homeAnswer{err: err}
	}
	return err != nil
}

// unlessHomeHasTool leaves a tool that this node has not heard of to its plugin's home, where it may be new.
func (c *passage) unlessHomeHasTool(ctx context.Context, refusal error) error {
	if c.others == nil || plugin.CodeOf(refusal) != plugin.CodeToolNotFound {
		return refusal
	}
	var err error
	if c.plugin, err = c.Registry.Get(c.PluginID); err != nil || (!c.plugin.Manifest.IsServer() && !c.plugin.Manifest.Runtime.Loads) {
		return refusal
	}
	if sent, err := c.sendHome(ctx); err != nil || sent {
		return err
	}
	return refusal
}

type homeAnswer struct {
	outcome Outcome
	err     error
}

func (c *passage) packed(id string) sentCall {
	call := sentCall{
		ID: id, From: c.others.link.Self(), Caller: c.Caller.Sent(), PluginID: c.PluginID, Tool: c.Tool, PlanReplaced: c.planReplaced,
		Method: c.Method, Args: c.Args, Handover: c.Handover,
		Direct: c.Direct, Unattended: c.Unattended, Invites: c.Invite != nil,
	}
	// The home judges the policy and lasting grants itself. If it joined later, it has not heard of a session's.
	if call.Approved = c.approved; c.tool != nil {
		if right := toolRight(c.session.User, c.plugin, c.tool); c.Grants.Has(right, &c.session) && !c.Grants.Has(right, nil) {
			call.Approved = right
		}
	}
	if client := c.Client; client != nil {
		call.Client = &sentClient{client.Identity(), client.LogLevel(), client.Capabilities(), client.Meta()}
	}
	if c.Hold > 0 {
		call.HoldLeft = int64(max(time.Until(c.holdEnds()), 1))
	}
	return call
}

// runSent leaves the audit to the node that the call came to.
func (g *Gate) runSent(ctx context.Context, call sentCall) (sentOutcome, error) {
	c := &passage{Gate: g, began: time.Now(), atHome: true, approved: call.Approved, planReplaced: call.PlanReplaced, Request: Request{
		PluginID: call.PluginID, Tool: call.Tool, Handover: call.Handover, Direct: call.Direct, Unattended: call.Unattended,
		Method: call.Method, Args: call.Args, Hold: time.Duration(call.HoldLeft),
	}}
	var err error
	if c.Caller, err = g.Authority.Receive(call.Caller); err != nil {
		return sentOutcome{}, plugin.Errorf(plugin.CodeUnauthorized, "The token was revoked.%s", notExecuted)
	}
	if c.turnBack() {
		return sentOutcome{}, c.answer.err
	}
	ctx, end := g.others.running.begin(ctx, call.From)
	defer end()
	caller := newFarCaller(g.others.link, &call)
	caller.standIn(ctx, &c.Request)
	outcome, err := c.pass(ctx)
	caller.catchUp(ctx)
	return sentOutcome{outcome.Result, outcome.beside, outcome.Whole}, err
}
