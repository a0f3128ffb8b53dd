package mcp

import (
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"plughost/domain/call"
)

// pluginTool stands for every tool that is listed under a name of its own.
var pluginTool = &tool{raw: true, run: func(h *Handler, ctx context.Context, in invocation, envelope []byte) (answer, error) {
	request, err := in.withArguments()
	if err != nil {
		return answer{}, err
	}
	outcome, err := h.gate.CallByName(ctx, in.name, request)
	return answerOf(outcome, envelope), err
}}

func (in invocation) withArguments() (request call.Request, err error) {
	if !call.Absent(in.raw) {
		if request.Args = in.raw; in.raw.Kind() != '{' {
			return request, errArguments
		}
	}
	return in.complete(request), nil
}

func (h *Handler) findTool(name string) *tool {
	switch {
	case h.endpoint == single && name == call.SetupTool:
		return setupTool
	case h.endpoint == single && name != "":
		return ownTool
	case h.endpoint == direct && strings.HasPrefix(name, call.NamePrefix):
		return pluginTool
	}
	return fixedTool(name)
}

// addPluginTools lists the tools that the SDK does not know, since each caller has others. Only the first
// page keeps the fixed tools. A cursor stays good while plugins come and go.
func (h *Handler) addPluginTools(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		listing, isListing := request.(*sdk.ListToolsRequest)
		if !isListing {
			return next(ctx, method, request)
		}
		cursor := takeCursor(listing)
		result, err := next(ctx, method, request)
		if err != nil {
			return nil, err
		}
		page := result.(*sdk.ListToolsResult)
		if cursor != "" {
			if !strings.HasPrefix(cursor, call.NamePrefix) {
				return nil, errCursor
			}
			page.Tools = []*sdk.Tool{}
		}
		named, err := h.gate.ToolsAfter(originOf(ctx).from.caller, cursor)
		if err != nil {
			// A client whose session has ended still connects: its first call tells the model why it fails.
			h.edge.Log.WarnContext(ctx, "could not list the plugins' tools", "error", err)
		}
		fillPage(page, named, false)
		return page, nil
	}
}
