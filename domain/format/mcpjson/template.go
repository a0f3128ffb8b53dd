package mcpjson

import (
	"path/filepath"
	"strings"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

// Scalar returns a string, or a number or boolean as the file spells it.
func Scalar(v *jsondoc.Value) string {
	if kind := v.Kind(); kind == '0' || kind == 't' || kind == 'f' {
		return string(v.Compact())
	}
	v.IsString()
	return v.Literal()
}

// Parse splits text at each ${name} that resolve knows. Any other stays text, as in a shell script.
func Parse(text string, resolve func(name string) (plugin.Part, bool)) plugin.Template {
	var t plugin.Template
	var pending strings.Builder
	for {
		inside, after, closed := strings.Cut(text, "}")
		if !closed {
			break
		}
		var part plugin.Part
		start, known := strings.LastIndex(inside, "${"), false
		if start >= 0 {
			part, known = resolve(inside[start+2:])
		}
		switch {
		case !known:
			pending.WriteString(inside + "}")
		case part.From == plugin.FromText:
			pending.WriteString(inside[:start] + part.Text)
		default:
			if pending.WriteString(inside[:start]); pending.Len() > 0 {
				t = append(t, plugin.Part{Text: pending.String()})
			}
			t = append(t, part)
			pending.Reset()
		}
		text = after
	}
	if pending.WriteString(text); pending.Len() > 0 || t == nil {
		t = append(t, plugin.Part{Text: pending.String()})
	}
	return t
}

// Variable resolves the names that VS Code and Cursor have, and the one that Escape writes.
func Variable(name string) (plugin.Part, bool) {
	switch kind, id, _ := strings.Cut(name, ":"); {
	case (kind == "input" || kind == "env") && id != "":
		return plugin.Part{From: plugin.FromCredential, Text: id}, true
	case name == string(plugin.FromWorkspace) || name == string(plugin.FromHome):
		return plugin.Part{From: plugin.Source(name)}, true
	case name == "$":
		return plugin.Part{Text: name}, true
	case name == "pathSeparator" || name == "/":
		return plugin.Part{Text: string(filepath.Separator)}, true
	}
	return plugin.Part{}, false
}
