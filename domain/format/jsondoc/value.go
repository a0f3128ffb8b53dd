package jsondoc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// Value is one place in a document, which may hold nothing.
type Value struct {
	doc    *document
	parent *Value
	name   string
	index  int

	kind     jsontext.Kind
	literal  []byte
	children []*Value
	// replacement, unless empty, is what accessors return for a string that passed their checks.
	replacement string

	// failed means that no further problem is recorded here; tainted, that there is one here or below.
	failed, tainted bool
}

type document struct {
	report *Report
	file   string
}

// Present reports whether the document holds a value here, even a wrong one.
func (v *Value) Present() bool { return v.kind != jsontext.KindInvalid }

// Kind returns the JSON type of the value.
func (v *Value) Kind() jsontext.Kind { return v.kind }

// Sound reports whether no problem has been found at or below the value. A rule that rests on
// another field asks this first, so as not to report a mere consequence.
func (v *Value) Sound() bool { return !v.tainted }

// Name returns the value's key in its object.
func (v *Value) Name() string { return v.name }

// Path returns the value's place, such as "tools[0].name".
func (v *Value) Path() string {
	switch {
	case v.parent == nil:
		return ""
	case v.parent.kind == '[' && v.Present():
		return v.parent.Path() + "[" + strconv.Itoa(v.index) + "]"
	case v.parent.parent == nil:
		return Printable(v.name)
	}
	return v.parent.Path() + "." + Printable(v.name)
}

// Failf records a problem, in words that follow the field's name.
func (v *Value) Failf(format string, args ...any) {
	if v.failed {
		return
	}
	v.failed = true
	for above := v; above != nil; above = above.parent {
		above.tainted = true
	}
	v.Note(format, args...)
}

// Note records a problem with where the value stands, which says nothing about its soundness.
func (v *Value) Note(format string, args ...any) {
	v.doc.report.Add(plugin.Problem{File: v.doc.file, Field: v.Path(), Message: fmt.Sprintf(format, args...)})
}

// Required records a problem if the value is absent from an object that exists.
func (v *Value) Required() *Value {
	if !v.Present() {
		v.Failf("is required")
	}
	return v
}

// Optional returns the value, or an absent one in place of null or a blank string.
func (v *Value) Optional() *Value {
	if v.kind == 'n' || v.kind == '"' && strings.TrimSpace(v.Literal()) == "" {
		return &Value{doc: v.doc, parent: v.parent, name: v.name}
	}
	return v
}

// IsObject reports whether the value is an object. Any other value is a problem.
func (v *Value) IsObject() bool { return v.is('{', "an object") }

func (v *Value) is(kind jsontext.Kind, described string) bool {
	if v.Present() && v.kind != kind {
		v.Failf("must be %s, not %s", described, describe(v.kind))
	}
	return v.kind == kind
}

func describe(kind jsontext.Kind) string {
	switch kind {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "a string"
	case '0':
		return "a number"
	default:
		return kind.String()
	}
}

// Get returns a field of an object.
func (v *Value) Get(name string) *Value {
	v.IsObject()
	return v.Peek(name)
}

// Peek is Get for a value whose type is not the caller's to judge.
func (v *Value) Peek(name string) *Value {
	if v.kind != '{' {
		return &Value{doc: v.doc, parent: v, name: name, failed: true, tainted: v.tainted}
	}
	for _, child := range v.children {
		if child.name == name {
			return child
		}
	}
	return &Value{doc: v.doc, parent: v, name: name}
}

// Fields returns the fields of an object in the order written.
func (v *Value) Fields() []*Value {
	if !v.IsObject() {
		return nil
	}
	return v.children
}

// FieldsExcept returns the fields of an object that have none of the names.
func (v *Value) FieldsExcept(names ...string) []*Value {
	var others []*Value
	for _, field := range v.Fields() {
		if !slices.Contains(names, field.name) {
			others = append(others, field)
		}
	}
	return others
}

// List returns the items of a list, even if their number is wrong.
func (v *Value) List(least, most int) []*Value {
	if !v.is('[', "a list") {
		return nil
	}
	if n := len(v.children); n < least || n > most {
		v.Failf("must have %d to %d items, not %d", least, most, n)
	}
	return v.children
}

// Items returns the items of a list, and nothing for another value, without judging it.
func (v *Value) Items() []*Value {
	if v.kind != '[' {
		return nil
	}
	return v.children
}

// Find follows a JSON pointer without judging what it meets. The result may be absent.
func (v *Value) Find(pointer jsontext.Pointer) *Value {
	for token := range pointer.Tokens() {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(v.Items()) {
			v = v.children[i]
		} else {
			v = v.Peek(token)
		}
	}
	return v
}

// Replace makes a string read as text from now on. Checks still apply to what the file says.
func (v *Value) Replace(text string) { v.replacement = text }

// Compact returns the value without white space. Keys keep their order and numbers their digits.
func (v *Value) Compact() jsontext.Value { return v.appendTo(nil, true) }

// CompactChars returns the length that Compact would have without replacements, as Chars counts.
func (v *Value) CompactChars() int { return Chars(string(v.appendTo(nil, false))) }

func (v *Value) appendTo(out []byte, replaced bool) []byte {
	switch {
	case v.kind == '"' && replaced && v.replacement != "":
		return appendQuoted(out, v.replacement)
	case v.kind == '"' && slices.Contains(v.literal, '\\'):
		// One spelling, so that a file saved with \u escapes measures and reads the same.
		return appendQuoted(out, v.Literal())
	case v.kind != '{' && v.kind != '[':
		return append(out, v.literal...)
	}
	out = append(out, byte(v.kind))
	for i, child := range v.children {
		if i > 0 {
			out = append(out, ',')
		}
		if v.kind == '{' {
			out = append(appendQuoted(out, child.name), ':')
		}
		out = child.appendTo(out, replaced)
	}
	if v.kind == '{' {
		return append(out, '}')
	}
	return append(out, ']')
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // it reports only invalid UTF-8, which it also mends
	return out
}
