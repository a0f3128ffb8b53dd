package mcpjson

import (
	"cmp"
	"slices"
	"strings"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

// InputGrammar is that of the key of a value.
var InputGrammar = jsondoc.NewGrammar(`[A-Za-z0-9_][A-Za-z0-9_.-]*`, 128, `letters, digits and "_ . -"`)

func (r *reader) declare(inputs *jsondoc.Value) {
	r.declared = map[string]*jsondoc.Value{}
	ids := jsondoc.Unique{}
	for _, input := range inputs.List(0, maxItems) {
		field := input.Get("id").Required()
		if id := field.Match(InputGrammar); ids.Add(field, id) {
			r.declared[id] = input
		}
	}
}

// requireInputs makes a credential of each input in use, bound to the destination. One that is not declared is a secret.
func (r *reader) requireInputs(destination plugin.Input) {
	for _, id := range r.used {
		input := destination
		c := plugin.Credential{Key: id, Kind: plugin.CredentialSecret, Label: id, Input: &input}
		optional := false
		if v := r.declared[id]; v != nil {
			c.Label = cmp.Or(v.Get("description").Optional().Text(maxLabelChars), id)
			if r.published {
				optional = readPublishedInput(v, &c)
			}
			for _, option := range v.Get("options").Optional().List(0, maxItems) {
				if option.Kind() == '{' {
					option = option.Get("value").Required()
				}
				input.Options = append(input.Options, option.Text(maxLabelChars))
			}
			if fallback := v.Get("default"); fallback.Kind() != 'n' && fallback.IsString() {
				input.Default = []plugin.Template{plugin.Literal(fallback.Literal())}
			}
			// An import has judged its inputs already, by their values too.
			isSecret := v.Get("password").Optional().Bool(false) || r.published && input.IsUnmarkedKey(id)
			input.Plain = !isSecret
		}
		if input.Default == nil && !optional {
			r.require(plugin.RequireSecret, c)
		} else {
			r.m.Credentials = append(r.m.Credentials, c)
		}
	}
}

func (r *reader) require(kind plugin.RequirementKind, c plugin.Credential) {
	r.m.Credentials = append(r.m.Credentials, c)
	r.m.Requirements = append(r.m.Requirements, plugin.Group{
		ID: "manifest:" + c.Key, AnyOf: []plugin.Requirement{{Ref: "secret:" + c.Key, Kind: kind, Key: c.Key, Label: c.Label, Hint: c.Hint}},
	})
}

// templates reads an object of names and values, in which null leaves a name out.
func (r *reader) templates(object *jsondoc.Value, names jsondoc.Grammar) map[string]plugin.Template {
	fields := object.Optional().Fields()
	if len(fields) > maxItems {
		object.Failf("must have at most %d fields", maxItems)
		return nil
	}
	templates := map[string]plugin.Template{}
	for _, field := range fields {
		if !names.Allows(field.Name()) {
			field.Failf("must have as its key %s", names.Rule)
		}
		if field.Kind() != 'n' {
			templates[field.Name()] = r.template(field)
		}
	}
	return templates
}

// template reads a scalar and notes what it needs. ${env:NAME} is an input too: the host's environment is nobody's to read.
func (r *reader) template(v *jsondoc.Value) plugin.Template {
	text := Scalar(v)
	if !v.Present() {
		return nil
	}
	if strings.ContainsRune(text, 0) {
		v.Failf("must not hold a NUL character")
	}
	return Parse(text, func(name string) (plugin.Part, bool) {
		part, known := Variable(name)
		if part.From == plugin.FromWorkspace {
			r.m.Runtime.PerWorkspace = true
		}
		if part.From == plugin.FromCredential && !slices.Contains(r.used, part.Text) {
			if !InputGrammar.Allows(part.Text) || len(r.used) == maxItems {
				v.Failf("must name at most %d inputs, each by %s", maxItems, InputGrammar.Rule)
				return part, false
			}
			r.used = append(r.used, part.Text)
		}
		return part, known
	})
}

// InputID returns an id that an input may have, which is the name itself if that will do.
func InputID(name string) string {
	if InputGrammar.Allows(name) && name != SignInKey {
		return name
	}
	return Slug("input " + name)
}
