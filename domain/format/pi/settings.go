package pi

import (
	"slices"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

var settingGrammar = jsondoc.NewGrammar(`[a-zA-Z][a-zA-Z0-9._-]*`, 64, `letters, digits and ". _ -", starting with a letter`)

func (r *reader) readSettings(v *jsondoc.Value, commands []string) {
	keys := jsondoc.Unique{}
	for _, item := range list(v) {
		key := item.Get("key").Required()
		s := plugin.Setting{
			Key: key.Match(settingGrammar), Title: item.Get("title").Required().Text(maxLabelChars),
			Description: text(item.Get("description"), maxTextChars),
			Type:        item.Get("type").Required().OneOf("string", "number", "boolean", "json", "select", "shortcut"),
			Default:     item.Get("default").Compact(),
		}
		keys.Add(key, s.Key)
		if secret := item.Get("secret"); secret.Optional().Bool(false) {
			secret.Failf("must not be true: settings are not kept secret")
		}
		switch s.Type {
		case "select":
			s.Options = readOptions(item.Get("enum").Required())
		case "shortcut":
			item.Get("scope").Optional().OneOf("plugin")
			command := item.Get("command").Required()
			if s.Command = command.Text(maxLabelChars); !slices.Contains(commands, s.Command) {
				command.Failf("must be the id of one of contributes.commands")
			}
		}
		r.m.Settings = append(r.m.Settings, s)
	}
}

func readOptions(v *jsondoc.Value) (options []plugin.SettingOption) {
	for _, item := range v.List(1, maxItems) {
		label, value := item.Get("label").Required().Text(maxLabelChars), item.Get("value").Required()
		if kind := value.Kind(); kind == '{' || kind == '[' || kind == 'n' {
			value.Failf("must be a string, a number, true or false")
		}
		options = append(options, plugin.SettingOption{Label: label, Value: value.Compact()})
	}
	return options
}
