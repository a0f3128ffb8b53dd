package registry

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/contribution"
	"plughost/domain/plugin"
)

// What one MCP server may list, far above what real ones do.
const (
	maxServerTools  = 2000
	maxListingBytes = 16 << 20
	maxListingPages = 500
)

const (
	// listingBudget is for all the pages of a server that has started.
	listingBudget = time.Minute
	// relistGap bounds the work that a server can cause by saying that its tools changed.
	relistGap      = 100 * time.Millisecond
	methodNotFound = -32601
)

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// connect starts or reaches the instance's MCP server, and learns its tools before any call gets to it.
func (i *Instance) connect() error {
	s := i.owner
	endpoint, err := s.Values.Endpoint(i.life, i.seat)
	if err != nil {
		return err
	}
	i.endpoint.Store(endpoint)
	i.host = s.Hosts.Host(i.seat)
	toolsChanged, announced := make(chan struct{}, 1), new(atomic.Bool)
	i.process, err = s.Connect(i.life, plugin.Launch{Manifest: i.plugin.Manifest, Host: i.host, Seat: i.seat, Endpoint: endpoint, Hear: func(method string, params jsontext.Value) {
		switch method {
		case plugin.NoticeToolsChanged:
			announced.Store(true)
		case plugin.NoticeMissed:
		default:
			i.pass(method, params)
			return
		}
		select {
		case toolsChanged <- struct{}{}:
		default:
		}
	}})
	if err != nil {
		return err
	}
	if err := i.ListTools(i.life); err != nil {
		i.process.Stop()
		return err
	}
	i.resubscribe()
	s.supervisors.Go(func() { i.followTools(toolsChanged, announced) })
	return nil
}

// pass gives a notification to the clients of a plugin that is this server.
func (i *Instance) pass(method string, params jsontext.Value) {
	if i.key.server == "" {
		i.owner.OnNotice(i.seat, method, params)
	}
}

// followTools lists the tools whenever they may have changed. announced is set if the server itself has said so.
func (i *Instance) followTools(changed <-chan struct{}, announced *atomic.Bool) {
	for {
		select {
		case <-changed:
		case <-i.life.Done():
			return
		}
		said := announced.Swap(false)
		switch differs, err := i.relist(i.life); {
		case err != nil && i.life.Err() == nil:
			i.note("Its tools changed, and could not be listed: %v", err)
		case err == nil && said && !differs: // A list that differs announces itself.
			i.pass(plugin.NoticeToolsChanged, nil)
		}
		time.Sleep(relistGap)
	}
}

// ListTools asks the instance's server for its tools, which are then remembered.
func (i *Instance) ListTools(ctx context.Context) error {
	_, err := i.relist(ctx)
	return err
}

func (i *Instance) relist(ctx context.Context) (differs bool, err error) {
	// One at a time, so that an older list never replaces a newer.
	select {
	case i.listing <- struct{}{}:
		defer func() { <-i.listing }()
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	return plugin.Contained(func() (bool, error) { return i.learnTools(ctx) })
}

func (i *Instance) learnTools(ctx context.Context) (differs bool, err error) {
	listing := contribution.Listing{Greeting: i.process.(plugin.Connection).Greeting()}
	if listing.Tools, err = i.toolPages(ctx, listing.Greeting); err != nil {
		return false, err
	}
	if current, _ := i.owner.Registry.Get(i.key.pluginID); current == nil || !i.plugin.SameRun(current) {
		return false, nil // An old version that is finishing its calls has no say.
	}
	differs, skipped, err := i.owner.Contributions.Remember(ctx, i.seat, listing)
	for _, reason := range skipped {
		i.note("%s", reason)
	}
	if err != nil {
		i.owner.Log.ErrorContext(ctx, "could not store a server's tools", "plugin", i.key.pluginID, "error", err)
	}
	return differs, nil
}

func (i *Instance) toolPages(ctx context.Context, greeting plugin.Greeting) (tools []jsontext.Value, err error) {
	name := i.name()
	ctx, cancel := context.WithTimeoutCause(ctx, listingBudget, plugin.Errorf(plugin.CodeToolTimeout, "%s did not list its tools within %s.", name, listingBudget))
	defer cancel()
	params, size := noArguments, 0
	for range maxListingPages {
		reply, err := i.process.Call(ctx, plugin.Call{Method: plugin.MethodListTools, Args: params})
		if refused, ok := errors.AsType[*plugin.Error](err); ok && refused.RPC != nil {
			if refused.RPC.Code == methodNotFound || !offersTools(greeting) {
				return nil, nil
			}
			return nil, plugin.Errorf(plugin.CodeServerError, "%s would not list its tools: %.500s", name, refused.RPC.Message)
		}
		if err != nil {
			return nil, err
		}
		var page struct {
			Tools []jsontext.Value `json:"tools"`
			Next  string           `json:"nextCursor"`
		}
		if err := json.Unmarshal(reply, &page, lenient); err != nil {
			return nil, plugin.Errorf(plugin.CodeServerError, "%s sent a list of tools that cannot be read: %.300v", name, err)
		}
		if tools, size = append(tools, page.Tools...), size+len(reply); len(tools) > maxServerTools || size > maxListingBytes {
			break
		}
		if page.Next == "" {
			return tools, nil
		}
		params, _ = json.Marshal(map[string]string{"cursor": page.Next}, lenient) // a string encodes
	}
	return nil, plugin.Errorf(plugin.CodeLimitExceeded, "%s lists more than the host takes: %d tools, %d MiB or %d pages.",
		name, maxServerTools, maxListingBytes>>20, maxListingPages)
}

// offersTools only excuses a refusal, since some servers have tools without saying so.
func offersTools(greeting plugin.Greeting) bool {
	var capabilities map[string]jsontext.Value
	return json.Unmarshal(greeting.Capabilities, &capabilities, lenient) == nil && capabilities["tools"] != nil
}

// name is what messages call the process.
func (i *Instance) name() string {
	return serverName(i.plugin, i.key.server)
}

func serverName(p *plugin.Plugin, id string) string {
	if id == "" {
		return p.Manifest.Name
	}
	return "The MCP server " + id + " of " + p.Manifest.Name
}

// Retire gives the instance no further calls, so that the next one connects afresh.
func (i *Instance) Retire() {
	i.owner.mu.Lock()
	defer i.owner.mu.Unlock()
	i.drain()
}

// serverEnded runs under owner.mu, and returns what callers are told. Only a process that had started can be
// fused: a failure to start costs one try for each call, and a remote server's absence is no fault of the plugin's.
func (i *Instance) serverEnded(cause error) error {
	refusal, worded := errors.AsType[*plugin.Error](cause)
	switch {
	case worded && refusal.NotExecuted:
		return refusal
	case i.running && i.seat.Server.Local():
		i.crashed(cause)
	default:
		i.note("%s is not running: %v", i.name(), cause)
		if !i.draining {
			i.slot.fail(cause)
		}
	}
	if worded {
		return refusal
	}
	verb := "could not start"
	if i.running {
		verb = "crashed"
	}
	return plugin.Errorf(i.plugin.Manifest.Runtime.CrashCode, "%s %s: %v", i.name(), verb, cause)
}
