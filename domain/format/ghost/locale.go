package ghost

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/format/jsondoc"
)

const (
	maxLocaleBytes      = 64 << 10
	maxSchemaTitleChars = 256
	fallbackLocale      = "en"
)

var locales = []string{fallbackLocale, "zh-CN", "ja", "ko"}

func (r *reader) readLocales() {
	section := r.root.Get("locales")
	section.Get(fallbackLocale).Required()
	paths := jsondoc.Unique{}
	for _, field := range section.Fields() {
		if !slices.Contains(locales, field.Name()) {
			field.Failf("is not a locale of this format, which has %s", strings.Join(locales, ", "))
		} else if paths.Add(field, strings.ToLower(field.Match(pathGrammar))) {
			r.localeFiles[field.Name()] = r.file(field, ".json")
		}
	}
}

// localise makes the manifest's text read in the locale. A file with any problem changes nothing.
func (r *reader) localise(locale string) {
	file := cmp.Or(r.localeFiles[locale], r.localeFiles[fallbackLocale])
	if file == "" {
		return
	}
	var report jsondoc.Report
	if t := r.readTranslation(file, &report); report.Empty() {
		for original, text := range t {
			original.Replace(text)
		}
	}
}

// translation maps strings of the manifest to their text in one locale. Its methods take a place in
// the manifest, which they never judge, and the matching place in the locale file.
type translation map[*jsondoc.Value]string

func (r *reader) readTranslation(file string, report *jsondoc.Report) translation {
	text, err := jsondoc.ReadText(r.fsys, file, maxLocaleBytes)
	if err != nil {
		report.Filef(file, "%v", err)
		return nil
	}
	t, manifest, local := translation{}, r.root, report.Parse(file, text)
	t.text(manifest, local.Get("name"), maxLabelChars)
	t.text(manifest, local.Get("description"), maxSummaryChars)
	t.text(manifest, local.Get("whenToUse"), maxSummaryChars)
	t.text(manifest.Peek("panel"), local.Get("panel").Get("title").Required(), maxLabelChars)
	for _, tool := range local.Get("tools").Fields() {
		if original := findNamed(manifest.Peek("tools"), "name", tool); original != nil {
			t.tool(original, tool)
		}
	}
	t.credentials(manifest.Find("/network/secrets"), local.Get("network").Get("secrets"))
	t.credentials(manifest.Find("/network/connections"), local.Get("network").Get("connections"))
	t.credentials(manifest.Find("/node/secretBindings"), local.Get("node").Get("secretBindings"))
	for _, setting := range local.Get("setup").Get("kv").Fields() {
		t.setting(manifest.Peek("setup"), setting)
	}
	return t
}

// text translates the field of parent that has the same name as local.
func (t translation) text(parent, local *jsondoc.Value, maxChars int) {
	text := local.Text(maxChars)
	if text == "" {
		return
	}
	original := parent.Peek(local.Name())
	if original.Kind() == '"' {
		t[original] = text
	} else if parent.Sound() {
		local.Failf("translates a text that %s does not have", ManifestFile)
	}
}

func (t translation) tool(original, local *jsondoc.Value) {
	t.text(original, local.Get("description").Required(), maxDescriptionChars)
	for _, node := range local.Get("parameters").Fields() {
		pointer := jsontext.Pointer(node.Name())
		if !pointer.IsValid() {
			node.Failf(`must be named by a JSON pointer, such as "/properties/query"`)
			continue
		}
		schema := original.Peek("parameters").Find(pointer)
		t.text(schema, node.Get("title"), maxSchemaTitleChars)
		t.text(schema, node.Get("description"), maxDescriptionChars)
	}
}

func (t translation) credentials(list, local *jsondoc.Value) {
	for _, credential := range local.Fields() {
		if original := findNamed(list, "key", credential); original != nil {
			t.text(original, credential.Get("label").Required(), maxLabelChars)
			t.text(original, credential.Get("hint"), maxHintChars)
		}
	}
}

// setting translates each use of a setting, which several groups may ask for.
func (t translation) setting(setup, local *jsondoc.Value) {
	label, found := local.Get("label").Required(), false
	for _, group := range setup.Peek("requires").Items() {
		for _, item := range group.Peek("anyOf").Items() {
			if item.Kind() == '{' && item.Peek("kv").Literal() == local.Name() {
				found = true
				t.text(item, label, maxLabelChars)
			}
		}
	}
	if !found && setup.Sound() {
		local.Failf(undeclared)
	}
}

const undeclared = "names something that " + ManifestFile + " does not declare"

// findNamed returns the item of a manifest's list that local translates, or nil.
func findNamed(list *jsondoc.Value, nameField string, local *jsondoc.Value) *jsondoc.Value {
	for _, item := range list.Items() {
		if item.Peek(nameField).Literal() == local.Name() {
			return item
		}
	}
	if namesKnown(list, nameField) {
		local.Failf(undeclared)
	}
	return nil
}
