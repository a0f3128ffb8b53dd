package call

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// Input is what the agent tools take, on every transport. Its fields are raw, so a message is
// scanned once however deep the input sits in it, and a wrong type is this package's error to word.
type Input struct {
	GhostID     jsontext.Value            `json:"ghost_id"`
	Tool        jsontext.Value            `json:"tool"`
	Args        jsontext.Value            `json:"args"`
	Attachments jsontext.Value            `json:"attachments"`
	Dir         jsontext.Value            `json:"dir"`
	SaveDir     jsontext.Value            `json:"save_dir"`
	GrantOnly   jsontext.Value            `json:"grant_only"`
	SetupPlan   jsontext.Value            `json:"setup_plan"`
	Other       map[string]jsontext.Value `json:",embed"`
}

// Request checks the input of ghost_call.
func (in *Input) Request() (request Request, err error) {
	if request.PluginID, err = in.PluginID(); err != nil {
		return request, err
	}
	handover := &request.Handover
	err = cmp.Or(
		optional("attachments", "a list of strings", in.Attachments, &handover.Attachments),
		optional("dir", "a string", in.Dir, &handover.Dir),
		optional("save_dir", "a string", in.SaveDir, &handover.SaveDir),
		optional("grant_only", "true or false", in.GrantOnly, &handover.GrantOnly),
	)
	if err != nil {
		return request, err
	}
	if request.Tool, err = Text("tool", in.Tool); err != nil && !handover.GrantOnly {
		return request, err
	}
	if !Absent(in.SetupPlan) {
		request.Plan = in.SetupPlan
	}
	if len(in.Other) > 0 {
		// Most often a tool's own argument, or "arguments": running without it would give a wrong result.
		return request, plugin.Errorf(plugin.CodeInvalidRequest, "Unknown field %.80q. The tool's own arguments go inside args.",
			slices.Min(slices.Collect(maps.Keys(in.Other))))
	}
	switch {
	case Absent(in.Args):
	case in.Args.Kind() == '{':
		request.Args = in.Args
	default:
		return request, plugin.Errorf(plugin.CodeInvalidRequest, "args must be a JSON object.")
	}
	return request, nil
}

func optional[T any](name, shape string, field jsontext.Value, into *T) error {
	if Absent(field) {
		return nil
	}
	var value T
	if json.Unmarshal(field, &value) != nil {
		return plugin.Errorf(plugin.CodeInvalidRequest, "%s must be %s.", name, shape)
	}
	*into = value
	return nil
}

// PluginID returns the plugin that the input names.
func (in *Input) PluginID() (string, error) { return Text("ghost_id", in.GhostID) }

// Absent reports whether a field was left out or is null.
func Absent(field jsontext.Value) bool { return len(field) == 0 || field.Kind() == 'n' }

// Text reads a field that must be a string that is not empty.
func Text(name string, field jsontext.Value) (string, error) {
	var text string
	if json.Unmarshal(field, &text) != nil || text == "" {
		return "", plugin.Errorf(plugin.CodeInvalidRequest, "%s must be a string that is not empty.", name)
	}
	return text, nil
}
