package call

import (
	"context"
	"errors"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// These go from a plugin's home back to the node that has the caller.
const (
	askHear   cluster.Question[[]callNews, struct{}]          = "calls.hear"
	askClient cluster.Question[clientQuestion, clientAnswers] = "calls.client"
	// askGone is answered once the caller has gone.
	askGone cluster.Question[string, struct{}] = "calls.gone"
)

// maxNews bounds the progress and notifications that wait for one caller.
const maxNews = 1024

// callNews is an invitation if it has a link, a server's notification if it has a method, and progress otherwise.
type callNews struct {
	ID, Link, Note, Method string
	Params                 []byte
}

// sentClient is what a plugin.Client says of itself.
type sentClient struct {
	Identity, LogLevel string
	Capabilities, Meta jsontext.Value `json:",omitzero"`
}

type clientQuestion struct {
	ID       string
	Requests map[string]plugin.ClientRequest
}

type clientAnswers struct {
	Results map[string]jsontext.Value
	Refusal *plugin.RPCError
}

// farCaller stands in, at a plugin's home, for a caller on another node. It is the call's plugin.Client.
type farCaller struct {
	link cluster.Link
	call *sentCall
	news cluster.Courier[callNews]
}

func newFarCaller(link cluster.Link, call *sentCall) *farCaller {
	return &farCaller{link: link, call: call, news: cluster.Courier[callNews]{
		Backlog: maxNews, Parcel: maxNews,
		Deliver: func(ctx context.Context, to cluster.Node, news []callNews) {
			_, _ = askHear.AskDirectly(ctx, link, to, news)
		},
	}}
}

// standIn gives the request those ways to its caller that the original has. ctx ends with the call.
func (f *farCaller) standIn(ctx context.Context, request *Request) {
	request.Progress = func(note string) { f.tell(callNews{Note: note}) }
	if f.call.Client != nil {
		request.Client = f
	}
	if !f.call.Invites {
		return
	}
	gone := make(chan struct{})
	watch := sync.OnceFunc(func() {
		go func() {
			defer close(gone)
			_, _ = askGone.AskDirectly(ctx, f.link, f.call.From, f.call.ID)
		}()
	})
	request.Gone, request.Invite = gone, func(link, note string) {
		watch()
		f.tell(callNews{Link: link, Note: note})
	}
}

func (f *farCaller) tell(news callNews) {
	news.ID = f.call.ID
	f.news.Send([]cluster.Node{f.call.From}, news)
}

// catchUp keeps a question or the result from overtaking what was told before it.
func (f *farCaller) catchUp(ctx context.Context) { f.news.Flush(ctx, f.call.From) }

func (f *farCaller) Identity() string             { return f.call.Client.Identity }
func (f *farCaller) Capabilities() jsontext.Value { return f.call.Client.Capabilities }
func (f *farCaller) LogLevel() string             { return f.call.Client.LogLevel }
func (f *farCaller) Meta() jsontext.Value         { return f.call.Client.Meta }

func (f *farCaller) Notify(method string, params jsontext.Value) {
	f.tell(callNews{Method: method, Params: params.Clone()})
}

func (f *farCaller) Ask(ctx context.Context, requests map[string]plugin.ClientRequest) (map[string]jsontext.Value, error) {
	f.catchUp(ctx)
	answers, err := askClient.AskDirectly(ctx, f.link, f.call.From, clientQuestion{f.call.ID, requests})
	if answers.Refusal != nil {
		return nil, answers.Refusal
	}
	return answers.Results, err
}

// awayCalls are this node's calls that other nodes are running.
type awayCalls struct {
	// mu is held while a caller is told, so that none is after its call has ended.
	mu   sync.Mutex
	byID map[string]*Request
}

func (a *awayCalls) join(link cluster.Link) {
	a.byID = map[string]*Request{}
	askHear.Answer(link, a.hear)
	askClient.Answer(link, a.askClient)
	askGone.Answer(link, a.awaitGone)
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

// find returns nil once the call has ended.
func (a *awayCalls) find(id string) *Request {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.byID[id]
}

func (a *awayCalls) hear(_ context.Context, parcel []callNews) (struct{}, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, news := range parcel {
		switch request := a.byID[news.ID]; {
		case request == nil:
		case news.Link != "":
			request.Invite(news.Link, news.Note)
		case news.Method != "":
			request.Client.Notify(news.Method, news.Params)
		case request.Progress != nil:
			request.Progress(news.Note)
		}
	}
	return struct{}{}, nil
}

func (a *awayCalls) askClient(ctx context.Context, question clientQuestion) (clientAnswers, error) {
	request := a.find(question.ID)
	if request == nil {
		return clientAnswers{}, cluster.ErrGone
	}
	results, err := request.Client.Ask(ctx, question.Requests)
	if refusal, refused := errors.AsType[*plugin.RPCError](err); refused {
		return clientAnswers{Refusal: refusal}, nil
	}
	return clientAnswers{Results: results}, err
}

func (a *awayCalls) awaitGone(ctx context.Context, id string) (struct{}, error) {
	if request := a.find(id); request != nil {
		select {
		case <-request.Gone:
		case <-ctx.Done():
		}
	}
	return struct{}{}, nil
}
