package mcpb

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

// readUserConfig makes a credential of each value that the server is given, in the author's order.
func (r *reader) readUserConfig(recipient string) {
	section := r.root.Get("user_config").Optional()
	for _, option := range section.Fields() {
		if slices.Contains(r.used, option.Name()) {
			r.readOption(option, recipient)
		}
	}
	// Taken as optional secrets, so that their placeholders do not reach the server as text.
	for _, key := range r.used {
		if r.m.Credential(key) == nil {
			r.m.Credentials = append(r.m.Credentials, plugin.Credential{Key: key, Kind: plugin.CredentialSecret, Label: key, Input: &plugin.Input{Command: recipient}})
		}
	}
}

func (r *reader) readOption(option *jsondoc.Value, recipient string) {
	flag := func(name string) bool { return option.Get(name).Optional().Bool(false) }
	input := &plugin.Input{
		Command: recipient, Plain: !flag("sensitive"), Multiple: flag("multiple"),
		Min: bound(option.Get("min")), Max: bound(option.Get("max")), Default: defaults(option.Get("default").Optional()),
	}
	if kind := option.Get("type").Required().OneOf("string", "number", "boolean", "directory", "file"); kind != "string" {
		input.Type = plugin.InputType(kind)
	}
	input.Plain = input.Plain && !input.IsUnmarkedKey(option.Name())
	c := plugin.Credential{
		Key: option.Name(), Kind: plugin.CredentialSecret, Input: input,
		Label: cmp.Or(option.Get("title").Optional().Text(maxLabelChars), option.Name()),
		Hint:  strings.TrimSpace(option.Get("description").Optional().Text(maxTextChars) + describeDefault(input)),
	}
	r.m.Credentials = append(r.m.Credentials, c)
	// As in the format's own code, a default does not stand in for a required value.
	if flag("required") {
		r.m.Requirements = append(r.m.Requirements, plugin.Group{ID: "manifest:" + c.Key, AnyOf: []plugin.Requirement{
			{Ref: "secret:" + c.Key, Kind: plugin.RequireSecret, Key: c.Key, Label: c.Label, Hint: c.Hint},
		}})
	} else if (input.Type == plugin.InputDirectory || input.Type == plugin.InputFile) && slices.ContainsFunc(input.Default, inHome) {
		r.unavailable(c.Label+describeDefault(input), "The server cannot open it until you enter it yourself, which grants it.")
	}
}

func inHome(path plugin.Template) bool { return path[0].From == plugin.FromHome }

func bound(v *jsondoc.Value) *float64 {
	if !v.Optional().Present() {
		return nil
	}
	return new(v.Number(-math.MaxFloat64, math.MaxFloat64))
}

func defaults(v *jsondoc.Value) (templates []plugin.Template) {
	items := []*jsondoc.Value{v}
	if v.Kind() == '[' || !v.Present() {
		items = v.List(0, maxItems)
	}
	for _, item := range items {
		templates = append(templates, parse(item, func(string) bool { return false }))
	}
	return templates
}

// describeDefault gives the default as the user would type it.
func describeDefault(input *plugin.Input) string {
	if !input.Plain || len(input.Default) == 0 {
		return ""
	}
	shown := make([]string, len(input.Default))
	for i, template := range input.Default {
		shown[i] = strings.ReplaceAll(template.String(), plugin.Template{{From: plugin.FromHome}}.String(), "~")
	}
	return " (default: " + jsondoc.Printable(strings.Join(shown, ", ")) + ")"
}
