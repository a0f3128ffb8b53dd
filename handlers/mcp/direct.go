package mcp

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"plughost/domain/call"
)

// A page is large because some clients read only the first.
const (
	maxPageTools = 1000
	maxPageBytes = 1 << 20
)

// pluginTool stands for every tool that is listed under a name of its own.
var pluginTool = &tool{run: func(h *Handler, ctx context.Context, in invocation, envelope []byte) (answer, error) {
	var request call.Request
	if !call.Absent(in.raw) {
		if request.Args = in.raw; in.raw.Kind() != '{' {
			return answer{}, errArguments
		}
	}
	outcome, err := h.gate.CallByName(ctx, in.name, in.complete(request))
	return answer{envelope: outcome.Append(envelope)}, err
}}

func (h *Handler) findTool(name string) *tool {
	if h.direct && strings.HasPrefix(name, call.NamePrefix) {
		return pluginTool
	}
	return fixedTool(name)
}

// addPluginTools serves the tools that the SDK does not know, since each caller has others.
func (h *Handler) addPluginTools(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		switch request := request.(type) {
		case *sdk.CallToolRequest:
			if h.findTool(request.Params.Name) == pluginTool {
				return h.callThroughSDK(ctx, request)
			}
		case *sdk.ListToolsRequest:
			cursor := ""
			if request.Params != nil {
				cursor, request.Params.Cursor = request.Params.Cursor, ""
			}
			result, err := next(ctx, method, request)
			if err != nil {
				return nil, err
			}
			return result, h.fillPage(ctx, result.(*sdk.ListToolsResult), cursor)
		}
		return next(ctx, method, request)
	}
}

// fillPage adds to the fixed tools, which only the first page keeps. A cursor is the last name of
// the page before, so it stays good while plugins come and go.
func (h *Handler) fillPage(ctx context.Context, page *sdk.ListToolsResult, cursor string) error {
	if cursor != "" {
		if !strings.HasPrefix(cursor, call.NamePrefix) {
			return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "That cursor is not from this list."}
		}
		page.Tools = []*sdk.Tool{}
	}
	named, err := h.gate.ToolsAfter(ctx.Value(originKey{}).(origin).from.caller, cursor)
	if err != nil {
		// A client whose session has ended still connects: its first call tells the model why it fails.
		h.edge.Log.Warn("could not list the plugins' tools", "error", err)
	}
	size := 0
	for i, t := range named {
		if i == maxPageTools || size > maxPageBytes {
			page.NextCursor = named[i-1].Name
			break
		}
		schema := t.PlainSchema()
		listed := &sdk.Tool{Name: t.Name, Description: t.Description, InputSchema: json.RawMessage(schema)}
		page.Tools, size = append(page.Tools, listed), size+len(t.Description)+len(schema)
	}
	return nil
}
