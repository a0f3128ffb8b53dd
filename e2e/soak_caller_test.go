package e2e

import (
	"context"
	"maps"
	"strings"

	"plughost/e2e/harness"
)

// soakRoute is a way to a tool. REST has no revision.
type soakRoute struct{ path, revision string }

const singleRoute = "/mcp/plugins/"

var soakRoutes = []soakRoute{
	{"/v1/calls", ""},
	{"/mcp", oldRevision}, {"/mcp/tools", oldRevision}, {singleRoute, oldRevision},
	{"/mcp", newRevision}, {"/mcp/tools", newRevision}, {singleRoute, newRevision},
}

// soakCaller is one conversation with one plugin.
type soakCaller struct {
	*soak
	soakRoute
	pluginID, sessionID string
	// client has the headers of the conversation. wire is nil for REST.
	client *harness.Client
	wire   *harness.Wire
}

// converse opens a conversation in one of the host's sessions, or in the default one if sessionID is empty.
func (s *soak) converse(route soakRoute, pluginID, sessionID string) *soakCaller {
	c := &soakCaller{soak: s, soakRoute: route, pluginID: pluginID, sessionID: sessionID, client: s.h.As(s.agent.Token)}
	if route.revision == "" {
		return c
	}
	if sessionID != "" {
		c.client.Header.Set("Plughost-Session", sessionID)
	}
	path := route.path
	if path == singleRoute {
		path += pluginID
	}
	c.wire = c.client.Wire(path, route.revision, M{})
	c.client = c.wire.Client
	return c
}

// hangUp ends the MCP session, where there is one.
func (c *soakCaller) hangUp() {
	if c.revision == oldRevision {
		c.client.OK("DELETE", c.wire.Path, nil)
	}
}

// soakCall is a call under way.
type soakCall struct {
	*harness.Pending
	*ledgerEntry
	ledger *ledger
}

// hold starts a call that, once it runs, stays in its plugin until release is closed.
func (c *soakCaller) hold(padding int) soakCall {
	e := c.ledger.open(c.pluginID + " by " + c.path + " " + c.revision)
	base := "https://" + apiHost
	if isSoakServer(c.pluginID) {
		base = c.ledgerURL
	}
	args := M{"url": base + "/?mark=" + e.mark, "method": "POST"}
	if padding > 0 {
		args["body"] = strings.Repeat("x", padding)
	}
	path, body, sender := c.path, M{"ghost_id": c.pluginID, "tool": "fetch", "args": args}, c.h.As(c.client.Token)
	maps.Copy(sender.Header, c.client.Header)
	if c.wire != nil {
		params := map[string]M{
			"/mcp":       {"name": "ghost_call", "arguments": body},
			"/mcp/tools": {"name": "plugin_" + c.pluginID + "_fetch", "arguments": args},
			singleRoute:  {"name": "fetch", "arguments": args},
		}[c.path]
		meta := M{"progressToken": e.mark}
		if c.revision == newRevision {
			sender.Header.Set("Mcp-Method", "tools/call")
			sender.Header.Set("Mcp-Name", params["name"].(string))
			meta["io.modelcontextprotocol/protocolVersion"], meta["io.modelcontextprotocol/clientCapabilities"] = c.revision, M{}
		}
		params["_meta"] = meta
		path, body = c.wire.Path, M{"jsonrpc": "2.0", "id": e.mark, "method": "tools/call", "params": params}
	} else if c.sessionID != "" {
		body["session_id"] = c.sessionID
	}
	ctx, withdraw := context.WithCancel(context.Background())
	pending := &harness.Pending{SessionID: c.sessionID, Withdraw: withdraw, Done: make(chan harness.Reply, 1)}
	go func() { pending.Done <- sender.DoContext(ctx, "POST", path, body) }()
	return soakCall{pending, e, c.ledger}
}

// begin starts a call that returns as soon as it runs.
func (c *soakCaller) begin(padding int) soakCall {
	call := c.hold(padding)
	close(call.release)
	return call
}

// dispatched starts a call and returns once its plugin is running it.
func (c *soakCaller) dispatched() soakCall {
	call := c.hold(0)
	select {
	case <-call.arrived:
	case reply := <-call.Done:
		c.t.Fatalf("%s did not run: %.2000s (%v)", call.what, reply.Body, reply.Err)
	}
	return call
}

// ends waits for the call's one answer, which must hold every phrase.
func (c soakCall) ends(phrases ...string) {
	t := c.ledger.t
	t.Helper()
	reply := harness.Await(t, c.Done)
	c.ledger.answer(c.ledgerEntry, reply)
	harness.Contains(t, c.what+": "+reply.Body, phrases...)
}

func (c soakCall) succeeds() {
	c.ledger.t.Helper()
	c.ends(c.receipt())
}
