package importer

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"plughost/domain/format"
	"plughost/domain/format/clientconfig"
	"plughost/domain/format/mcpjson"
	"plughost/domain/plugin"
)

// stored is a server as its package has it: without any value.
type stored struct {
	Title        string            `json:"title"`
	Type         plugin.Transport  `json:"type,omitzero"`
	Command      string            `json:"command,omitzero"`
	Args         []string          `json:"args,omitempty"`
	Env          map[string]string `json:"env,omitempty"`
	Dir          string            `json:"cwd,omitzero"`
	URL          string            `json:"url,omitzero"`
	Headers      map[string]string `json:"headers,omitempty"`
	OAuth        map[string]string `json:"oauth,omitempty"`
	StartSeconds float64           `json:"startup_timeout_sec,omitzero"`
	CallSeconds  float64           `json:"tool_timeout_sec,omitzero"`
}

// sealed is an entry taken apart into what goes on disk and what goes in the vault.
type sealed struct {
	folders Folders
	server  stored
	inputs  map[string]clientconfig.Input
	values  map[string]string
}

func seal(e clientconfig.Entry, folders Folders) *sealed {
	s := &sealed{folders: folders, inputs: map[string]clientconfig.Input{}, values: map[string]string{}}
	for id, uses := range usesOfInputs(e) {
		s.adopt(e.Inputs[id], slices.ContainsFunc(uses, introducesSecret))
	}
	s.server = stored{Title: e.Name, Type: e.Transport, StartSeconds: e.StartSeconds, CallSeconds: e.CallSeconds}
	s.server.Env, s.server.Headers = s.named(e.Env), s.named(e.Headers)
	s.server.Command, s.server.Dir, s.server.URL = rewrite(e.Command, verbatim), rewrite(e.Dir, verbatim), s.address(e.URL)
	for i, arg := range e.Args {
		s.server.Args = append(s.server.Args, s.argument(flagBefore(e.Args, i), arg))
	}
	if e.ClientID != "" {
		s.server.OAuth = map[string]string{"clientId": e.ClientID}
	}
	return s
}

// usesOfInputs returns, for each input that is still in use, the variables, headers and flags that it is given to.
func usesOfInputs(e clientconfig.Entry) map[string][]string {
	uses := map[string][]string{}
	note := func(name string, t plugin.Template) {
		for _, part := range t {
			if part.From == plugin.FromCredential {
				uses[part.Text] = append(uses[part.Text], name)
			} else if match := trailingNamePattern().FindStringSubmatch(part.Text); match != nil {
				name += " " + match[1]
			}
		}
	}
	for _, t := range []plugin.Template{e.Command, e.Dir, e.URL} {
		note("", t)
	}
	for _, named := range []map[string]plugin.Template{e.Env, e.Headers} {
		for name, t := range named {
			note(name, t)
		}
	}
	for i, arg := range e.Args {
		note(flagBefore(e.Args, i), arg)
	}
	return uses
}

// flagBefore returns the flag that an argument may be the value of, or "".
func flagBefore(args []plugin.Template, i int) string {
	if i == 0 {
		return ""
	}
	if flag := args[i-1].String(); strings.HasPrefix(flag, "-") && !strings.ContainsAny(flag, "= ") {
		return flag
	}
	return ""
}

// adopt takes over a placeholder. A secret's default is a value like any other.
func (s *sealed) adopt(input clientconfig.Input, usedAsSecret bool) {
	hasDefault := input.Default != nil && *input.Default != ""
	switch {
	case input.Password || len(input.Options) > 0:
	case usedAsSecret && (!hasDefault || s.folders.mayBeSecret(*input.Default)):
		input.Password = true
	case input.Declared:
		input.Password = namesSecret(input.ID) || hasDefault && len(s.folders.secretsIn(*input.Default)) > 0
	case hasDefault:
		input.Password = !s.folders.isPlain(input.ID, *input.Default)
	default:
		input.Password = !namesSetting(input.ID) && !namesThing(input.ID)
	}
	if input.Password && hasDefault {
		s.values[input.ID], input.Default = *input.Default, nil
	}
	s.inputs[input.ID] = input
}

// keep sets a value aside, and returns what stands for it.
func (s *sealed) keep(name, value string, plain bool) string {
	id := mcpjson.InputID(name)
	for n := 2; s.inputs[id].ID != ""; n++ {
		id = mcpjson.InputID(fmt.Sprint(name, "-", n))
	}
	s.inputs[id], s.values[id] = clientconfig.Input{ID: id, Password: !plain}, value
	return plugin.Template{{From: plugin.FromCredential, Text: id}}.String()
}

// rewrite returns a template as text, with each of its own texts replaced.
func rewrite(t plugin.Template, replace func(i int, text string) string) string {
	var out strings.Builder
	for i, part := range t {
		if part.From == plugin.FromText {
			out.WriteString(replace(i, part.Text))
		} else {
			out.WriteString(plugin.Template{part}.String())
		}
	}
	return out.String()
}

// named seals an environment or headers. Only a scheme such as "Bearer ", and punctuation between placeholders, stay.
func (s *sealed) named(templates map[string]plugin.Template) map[string]string {
	texts := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(templates)) {
		t := templates[name]
		texts[name] = rewrite(t, func(i int, text string) string {
			scheme := schemePattern().FindString(text)
			value := text[len(scheme):]
			if value == "" || len(t) > 1 && !strings.ContainsFunc(value, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
				return text
			}
			inWorkspace := i > 0 && t[i-1].From == plugin.FromWorkspace
			return scheme + s.keep(name, value, inWorkspace || scheme == "" && s.folders.isPlain(name, value))
		})
	}
	return texts
}

func (s *sealed) argument(flag string, arg plugin.Template) string {
	return rewrite(arg, func(_ int, text string) string {
		name, value := passedOn(flag, text)
		switch {
		case introducesSecret(flag) && len(arg) == 1 && s.folders.mayBeSecret(text) && !isShortFlag(text):
			return s.keep(strings.TrimLeft(flag, "-"), text, false)
		case len(arg) == 1 && s.folders.mayBeSecret(value) && !s.folders.isPlain(name, value):
			return strings.TrimSuffix(text, value) + s.keep(name, value, false)
		case readsAsPlaceholder(text):
			return s.keep("argument", text, len(s.folders.secretsIn(text)) == 0)
		}
		return s.within(text, func(secret string, _ int) string { return secret })
	})
}

func isShortFlag(text string) bool { return len(text) == len("-y") && text[0] == '-' }

// readsAsPlaceholder is true of text that its client took as it stands, and a package would not.
func readsAsPlaceholder(text string) bool {
	return !slices.Equal(mcpjson.Parse(text, mcpjson.Variable), plugin.Literal(text))
}

func verbatim(_ int, text string) string {
	if readsAsPlaceholder(text) {
		return mcpjson.Escape(text)
	}
	return text
}

// within seals the secrets in a text.
func (s *sealed) within(text string, decode func(secret string, offset int) string) string {
	var out strings.Builder
	done := 0
	for _, secret := range s.folders.secretsIn(text) {
		out.WriteString(text[done:secret.start] + s.keep(secret.name, decode(text[secret.start:secret.end], secret.start), false))
		done = secret.end
	}
	return out.String() + text[done:]
}

// address seals a server's URL. Values are kept unescaped, since they are escaped as they are filled in.
func (s *sealed) address(t plugin.Template) string {
	inQuery := false
	return rewrite(t, func(i int, text string) string {
		if u, err := url.Parse(text); i == 0 && err == nil && u.User != nil {
			password, _ := u.User.Password()
			if s.server.Headers["Authorization"] == "" {
				s.server.Headers["Authorization"] = "Basic " + s.keep("Authorization", base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)), false)
			}
			u.User = nil
			text = u.String()
		}
		defer func() { inQuery = inQuery || strings.Contains(text, "?") }()
		return s.within(text, func(secret string, offset int) string {
			unescape := url.PathUnescape
			if inQuery || strings.Contains(text[:offset], "?") {
				unescape = url.QueryUnescape
			}
			decoded, _ := unescape(secret)
			return cmp.Or(decoded, secret)
		})
	})
}

// pack returns the package of the server under that id.
func (s *sealed) pack(id string) (*format.Package, error) {
	config := struct {
		Servers map[string]stored    `json:"servers"`
		Inputs  []clientconfig.Input `json:"inputs"`
	}{Servers: map[string]stored{id: s.server}}
	for _, key := range slices.Sorted(maps.Keys(s.inputs)) {
		input := s.inputs[key]
		if input.Type = "promptString"; len(input.Options) > 0 {
			input.Type = "pickString"
		}
		config.Inputs = append(config.Inputs, input)
	}
	return mcpjson.Pack(config)
}
