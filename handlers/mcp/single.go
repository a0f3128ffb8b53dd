package mcp

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"plughost/domain/call"
	"plughost/domain/plugin"
	"plughost/handlers/edge"
)

// ownTool stands for every name on /mcp/plugins/{id}, listed or not: a server's tools may be unknown until it is set up.
var ownTool = &tool{raw: true, run: func(h *Handler, ctx context.Context, in invocation, envelope []byte) (answer, error) {
	request, err := in.withArguments()
	if err != nil {
		return answer{}, err
	}
	request.PluginID, request.Direct = in.from.pluginID, true
	request.Tool = h.gate.ToolExposedAs(request.Caller, request.PluginID, in.name)
	outcome, err := h.gate.Call(ctx, request)
	return answerOf(outcome, envelope), err
}}

var setupTool = &tool{
	name: call.SetupTool,
	description: "This server's tools are not known yet, most likely because it needs a key or a sign-in. " +
		"Call this to have the user set it up. It answers with the tools, which are then listed.",
	schema: `{"type":"object","properties":{}}`,
	raw:    true,
	run: func(h *Handler, ctx context.Context, in invocation, envelope []byte) (answer, error) {
		if _, err := h.gate.Call(ctx, in.complete(call.Request{PluginID: in.from.pluginID, Method: plugin.MethodListTools})); err != nil {
			return answer{}, err
		}
		offering, err := h.gate.Offer(ctx, in.from.caller, in.from.pluginID)
		if err != nil {
			return answer{}, err
		}
		return appendJSON(envelope, object{"ok": true, "tools": exposed(offering)}, nil)
	},
}

func exposed(offering *call.Offering) []*call.NamedTool {
	named, taken := make([]*call.NamedTool, 0, len(offering.Tools)), map[string]bool{}
	for _, t := range offering.Tools {
		if name := call.ExposedName(t.Name); !taken[name] {
			taken[name] = true
			named = append(named, &call.NamedTool{
				PluginID: offering.Plugin.ID, Tool: t.Name, Name: name, Description: t.Description, Parameters: t.Parameters, Listed: t.Listed, LowRisk: t.LowRisk,
			})
		}
	}
	return named
}

// describePlugin puts the plugin in the host's place in the handshake and the list of tools.
func (h *Handler) describePlugin(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		listing, isListing := request.(*sdk.ListToolsRequest)
		if !isListing && method != "initialize" && method != "server/discover" {
			return next(ctx, method, request)
		}
		cursor, source := "", originOf(ctx)
		if isListing {
			cursor = takeCursor(listing)
		}
		result, err := next(ctx, method, request)
		if err != nil {
			return nil, err
		}
		offering, err := h.gate.Offer(source.ctx, source.from.caller, source.from.pluginID)
		if plugin.CodeOf(err) == plugin.CodeGhostNotFound {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: edge.Describe(ctx, h.edge.Log, err).Message}
		}
		// The client of a plugin that is switched off still connects, and hears when that changes.
		switch result := result.(type) {
		case *sdk.InitializeResult:
			result.Capabilities, result.Instructions = greet(offering)
			if offering != nil && offering.Greeting != nil {
				if info := wellFormed[*sdk.Implementation](offering.Greeting.Info); info != nil && info.Name != "" {
					result.ServerInfo = info
				}
			}
		case *sdk.DiscoverResult:
			result.Capabilities, result.Instructions = greet(offering)
		case *sdk.ListToolsResult:
			if offering != nil {
				return result, listOwn(result, offering, cursor, source.from.stateless)
			}
		}
		return result, nil
	}
}

// greet gives the capabilities that the host can pass on. Those of a server that has not been heard from
// are taken to be all, since a client asks only once; their lists are empty until it has.
func greet(offering *call.Offering) (_ *sdk.ServerCapabilities, instructions string) {
	able := &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}}
	has, subscribes := func(string) bool { return true }, true
	switch {
	case offering == nil:
	case offering.Greeting != nil:
		own := members(offering.Greeting.Capabilities)
		has, instructions = func(name string) bool { return own[name].Kind() == '{' }, offering.Greeting.Instructions
		subscribes = members(own["resources"])["subscribe"].Kind() == 't'
	case !offering.Plugin.Manifest.IsServer():
		return able, offering.Plugin.Manifest.Description
	}
	if has("resources") {
		able.Resources = &sdk.ResourceCapabilities{ListChanged: true, Subscribe: subscribes}
	}
	if has("prompts") {
		able.Prompts = &sdk.PromptCapabilities{ListChanged: true}
	}
	if has("completions") {
		able.Completions = &sdk.CompletionCapabilities{}
	}
	if has("logging") {
		able.Logging = &sdk.LoggingCapabilities{} //nolint:staticcheck // deprecated, but servers still log
	}
	return able, instructions
}

func listOwn(page *sdk.ListToolsResult, offering *call.Offering, cursor string, stateless bool) error {
	named := exposed(offering)
	if cursor != "" {
		at := slices.IndexFunc(named, func(t *call.NamedTool) bool { return t.Name == cursor })
		if at < 0 {
			return errCursor
		}
		named = named[at+1:]
	} else if offering.Unknown != nil {
		page.Tools = append(page.Tools, setupTool.definition())
	}
	fillPage(page, named, stateless)
	return nil
}
