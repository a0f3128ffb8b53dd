package call

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"

	"plughost/domain/cluster"
	"plughost/domain/files"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
)

// A call to a plugin whose home is another node waits for setup and approval where it arrived, and passes the rest
// of the gate there. All of this is asked directly, since it holds arguments.
const (
	askCall cluster.Question[sentCall, sentOutcome] = "calls.run"
	askHear cluster.Question[[]callNews, struct{}]  = "calls.hear"
	// askGone is answered once the caller has gone.
	askGone cluster.Question[string, struct{}] = "calls.gone"
)

// maxNews bounds the progress that waits for one node.
const maxNews = 1024

// sentCall has bytes for JSON, which must pass unchanged.
type sentCall struct {
	ID                           string
	From                         cluster.Node
	Caller                       permission.SentCaller
	PluginID, Tool, PlanReplaced string
	Args                         []byte
	Handover                     files.Handover
	Approved                     permission.Right
	// HoldLeft is in nanoseconds.
	HoldLeft                    int64
	Direct, Unattended, Invites bool
}

type sentOutcome struct{ Result, Beside []byte }

// callNews is an invitation if it has a link, and progress otherwise.
type callNews struct{ ID, Link, Note string }

// awayCalls are this node's calls that other nodes are running.
type awayCalls struct {
	link cluster.Link
	news cluster.Courier[callNews]

	// mu is held while a caller is told, so that none is after its call has ended.
	mu   sync.Mutex
	byID map[string]*Request
}

// Join lets calls reach a plugin's home.
func (g *Gate) Join(link cluster.Link) {
	g.away = &awayCalls{link: link, byID: map[string]*Request{}}
	g.away.news = cluster.Courier[callNews]{Backlog: maxNews, Parcel: maxNews, Deliver: func(ctx context.Context, to cluster.Node, news []callNews) {
		_, _ = askHear.AskDirectly(ctx, link, to, news)
	}}
	askCall.Answer(link, g.runSent)
	askHear.Answer(link, g.away.hear)
	askGone.Answer(link, g.away.awaitGone)
}

// sendHome reports whether another node has had the call, and sets c.answer if so.
func (c *passage) sendHome(ctx context.Context, server *plugin.Server) (sent bool, err error) {
	if c.away == nil || c.atHome || c.tool == nil || server != nil || c.placeOf(c.session, c.plugin, nil) != (registry.Place{}) {
		return false, nil
	}
	var outcome sentOutcome
	sent, err = c.Instances.SendHome(ctx, c.session.User, c.plugin, func(home cluster.Node) (err error) {
		if c.waited > 0 {
			c.away.link.Settle(ctx) // The home must know what the user has just done.
		}
		id := uuid.NewString()
		defer c.away.follow(id, &c.Request)()
		outcome, err = askCall.AskDirectly(ctx, c.away.link, home, c.packed(id))
		return err
	})
	if !sent {
		return false, err
	}
	if _, worded := errors.AsType[*plugin.Error](err); err != nil && (!worded || errors.Is(err, cluster.ErrGone)) {
		err = c.fail(ctx, err, mayHaveRun)
	}
	c.answer = &homeAnswer{Outcome{Result: outcome.Result, beside: outcome.Beside}, err}
	return true, nil
}

type homeAnswer struct {
	outcome Outcome
	err     error
}

func (c *passage) packed(id string) sentCall {
	call := sentCall{
		ID: id, From: c.away.link.Self(), Caller: c.Caller.Sent(), PluginID: c.PluginID, Tool: c.Tool, PlanReplaced: c.planReplaced,
		Args: c.Args, Handover: c.Handover, Approved: toolRight(c.session.User, c.plugin, c.tool),
		Direct: c.Direct, Unattended: c.Unattended, Invites: c.Invite != nil,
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
		Hold: time.Duration(call.HoldLeft),
	}}
	var err error
	if c.Caller, err = g.Authority.Receive(call.Caller); err != nil {
		return sentOutcome{}, plugin.Errorf(plugin.CodeUnauthorized, "The token was revoked.%s", notExecuted)
	}
	if err := g.Instances.RequireHome(c.Caller.Token.User, call.PluginID); err != nil {
		return sentOutcome{}, err
	}
	if len(call.Args) > 0 {
		c.Args = call.Args
	}
	ctx, end := context.WithCancel(ctx)
	defer end()
	tell := func(link, note string) { g.away.news.Send([]cluster.Node{call.From}, callNews{call.ID, link, note}) }
	c.Progress = func(note string) { tell("", note) }
	if call.Invites {
		gone := make(chan struct{})
		watch := sync.OnceFunc(func() {
			go func() {
				defer close(gone)
				_, _ = askGone.AskDirectly(ctx, g.away.link, call.From, call.ID)
			}()
		})
		c.Gone, c.Invite = gone, func(link, note string) {
			watch()
			tell(link, note)
		}
	}
	outcome, err := c.pass(ctx)
	return sentOutcome{outcome.Result, outcome.beside}, err
}

func (a *awayCalls) follow(id string, request *Request) (forget func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.byID[id] = request
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.byID, id)
	}
}

func (a *awayCalls) hear(_ context.Context, parcel []callNews) (struct{}, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, news := range parcel {
		switch request := a.byID[news.ID]; {
		case request == nil:
		case news.Link != "":
			request.Invite(news.Link, news.Note)
		case request.Progress != nil:
			request.Progress(news.Note)
		}
	}
	return struct{}{}, nil
}

func (a *awayCalls) awaitGone(ctx context.Context, id string) (struct{}, error) {
	a.mu.Lock()
	request := a.byID[id]
	a.mu.Unlock()
	if request != nil {
		select {
		case <-request.Gone:
		case <-ctx.Done():
		}
	}
	return struct{}{}, nil
}
