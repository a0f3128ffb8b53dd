package broker

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// contributionInput is one change to what a plugin has registered. Exactly one field is set.
type contributionInput struct {
	Command *plugin.Command `json:"command"`
	Tool    *struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Risk        string         `json:"risk"`
		Schema      jsontext.Value `json:"schema"`
	} `json:"tool"`
	RemoveCommand string `json:"removeCommand"`
	RemoveTool    string `json:"removeTool"`
}

func (h *host) contribute(_ context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	in, err := decode[contributionInput](params)
	switch {
	case err != nil:
	case in.Command != nil:
		audit.Action, audit.Target = "commands.register", in.Command.ID
		err = h.Contributions.RegisterCommand(h.seat, *in.Command)
	case in.Tool != nil:
		audit.Action, audit.Target = "agent.registerTool", in.Tool.Name
		tool := plugin.Tool{Name: in.Tool.Name, Description: in.Tool.Description, Parameters: in.Tool.Schema, LowRisk: in.Tool.Risk == "low"}
		if len(tool.Parameters) == 0 || tool.Parameters.Kind() == 'n' {
			tool.Parameters = jsontext.Value(`{"type":"object","properties":{}}`)
		}
		// Declaring is enough: a revoked permission hides the tool, so that granting it again needs no reload.
		if h.scope.Plugin.Manifest.Has(plugin.PermissionTools) {
			err = h.Contributions.RegisterTool(h.seat, tool)
		} else {
			err = h.require(plugin.PermissionRegisterTools)
		}
	case in.RemoveCommand != "":
		audit.Action, audit.Target = "commands.unregister", in.RemoveCommand
		err = h.Contributions.UnregisterCommand(h.seat, in.RemoveCommand)
	default:
		audit.Action, audit.Target = "agent.unregisterTool", in.RemoveTool
		err = h.Contributions.UnregisterTool(h.seat, in.RemoveTool)
	}
	return struct{}{}, err
}
