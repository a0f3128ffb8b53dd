package ghost

import (
	"path"
	"slices"
	"strings"

	"plughost/domain/format/jsondoc"
)

// Lengths that several fields share.
const (
	maxLabelChars   = 64
	maxHintChars    = 200
	maxSummaryChars = 300
)

const (
	pathSegment    = `[A-Za-z0-9_][A-Za-z0-9._-]{0,63}`
	dotPathPattern = `[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*`
	identifierRule = `lower-case letters, digits, "_" and "-", starting with a letter`
)

var (
	idGrammar = jsondoc.NewGrammar(`[a-z0-9][a-z0-9-]*`, 32,
		`lower-case letters, digits and "-", not starting with "-"`)
	keyGrammar = jsondoc.NewGrammar(`[a-z][a-z0-9_]*`, 32,
		`lower-case letters, digits and "_", starting with a letter`)
	slugGrammar = jsondoc.NewGrammar(`[a-z0-9]+(-[a-z0-9]+)*`, 64,
		`words of lower-case letters and digits, joined by "-"`)
	capabilityGrammar = jsondoc.NewGrammar(`[a-z][a-z0-9._:-]*`, 128,
		`lower-case letters, digits and ". _ : -", starting with a letter`)
	dotPathGrammar = jsondoc.NewGrammar(dotPathPattern, 128,
		`field names joined by ".", such as "data.token"`)
	pathGrammar = jsondoc.NewGrammar(pathSegment+`(/`+pathSegment+`)*`, 256,
		`a relative path inside the package: names of up to 64 ASCII letters, digits and ". _ -", `+
			`not starting with "." or "-", joined by "/"`)
)

// ownName reads a name that scripts use as a property, where JavaScript's inherited ones would clash.
func ownName(v *jsondoc.Value, g jsondoc.Grammar) string {
	name := v.Match(g)
	if name == "__proto__" || name == "constructor" || name == "prototype" {
		v.Failf("must not be %q, which JavaScript reserves", name)
		return ""
	}
	return name
}

// distinct returns the items that have the shape, of which none may repeat.
func distinct(items []*jsondoc.Value, g jsondoc.Grammar) []string {
	var names []string
	seen := jsondoc.Unique{}
	for _, item := range items {
		if name := item.Match(g); seen.Add(item, name) {
			names = append(names, name)
		}
	}
	return names
}

// declaredFile is a file that the manifest names.
type declaredFile struct {
	field *jsondoc.Value
	path  string
}

// file reads the path of a file that the package must hold, with one of the extensions if any are given.
func (r *reader) file(v *jsondoc.Value, extensions ...string) string {
	name := v.Match(pathGrammar)
	if name == "" {
		return ""
	}
	if len(extensions) > 0 && !slices.Contains(extensions, strings.ToLower(path.Ext(name))) {
		v.Failf("must end in %s", strings.Join(extensions, " or "))
		return ""
	}
	r.files = append(r.files, declaredFile{field: v, path: name})
	return name
}

// refuse records a problem if the field is there.
func refuse(v *jsondoc.Value, because string) {
	if v.Present() {
		v.Failf("is not allowed %s", because)
	}
}

// needs records a problem if the field is there without another one.
func needs(v, other *jsondoc.Value) {
	if v.Present() && !other.Present() {
		v.Failf("is allowed only together with %s", other.Path())
	}
}
