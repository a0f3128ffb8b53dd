package pi

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

// The format's own limits, which bound the catalogue that every agent is shown.
const (
	maxSkills           = 32
	maxSkillBytes       = 128 << 10
	maxDescriptionRunes = 240
)

// readSkills leaves out a skill that cannot be offered, as the desktop application does, and says why.
func (r *reader) readSkills(v *jsondoc.Value) {
	for _, item := range r.first(maxSkills, list(v)) {
		file := item
		if item.Kind() == '{' {
			file = item.Get("path").Required()
		}
		name := r.file(file)
		if name == "" {
			continue
		}
		id := slug(cmp.Or(text(item.Peek("id"), maxLabelChars), strings.TrimSuffix(path.Base(name), path.Ext(name))))
		contents, err := jsondoc.ReadText(r.fsys, name, maxSkillBytes)
		header, body := splitSkill(string(contents))
		description := cmp.Or(text(item.Peek("description"), maxTextChars), header["description"], text(item.Peek("name"), maxLabelChars), header["name"])
		switch {
		case !r.m.Has(plugin.PermissionInjectPrompt):
			r.unavailable(item.Path(), fmt.Sprintf("A skill needs the permission %q.", plugin.PermissionInjectPrompt))
		case err != nil:
			r.unavailable(item.Path(), fmt.Sprintf("Its file %v.", err))
		case strings.TrimSpace(body) == "":
			r.unavailable(item.Path(), "Its file has no text.")
		case slices.ContainsFunc(r.m.Skills, func(other plugin.Document) bool { return other.Name == id }):
			r.unavailable(item.Path(), fmt.Sprintf("An earlier skill has the id %q.", id))
		default:
			r.m.Skills = append(r.m.Skills, plugin.Document{Name: id, Description: shorten(description), File: name})
		}
	}
}

func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return cmp.Or(strings.Join(words, "-"), "skill")
}

func shorten(description string) string {
	runes := []rune(strings.Join(strings.Fields(description), " "))
	if len(runes) > maxDescriptionRunes {
		runes = append(runes[:maxDescriptionRunes-1], '…')
	}
	return string(runes)
}

// splitSkill reads front matter as flat "key: value" lines. It is not YAML: real descriptions hold unquoted colons.
func splitSkill(contents string) (header map[string]string, body string) {
	block, body, _ := jsondoc.CutFrontMatter(contents)
	header = map[string]string{}
	for line := range strings.Lines(block) {
		key, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		if n := len(value); n > 1 && value[0] == value[n-1] && strings.ContainsAny(value[:1], `"'`) {
			value = value[1 : n-1]
		}
		header[strings.ToLower(strings.TrimSpace(key))] = value
	}
	return header, body
}
