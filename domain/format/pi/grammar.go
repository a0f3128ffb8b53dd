package pi

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"

	"plughost/domain/format/jsondoc"
)

// The format bounds none of these. They leave ample room, and keep what users and agents are shown readable.
const (
	maxLabelChars = 200
	maxTextChars  = 4000
	maxPathChars  = 768
	maxItems      = 256
)

var nameGrammar = jsondoc.NewGrammar(`[a-zA-Z][a-zA-Z0-9_-]*`, 64, `letters, digits, "_" and "-", starting with a letter`)

// text reads a string that may be absent, null or blank.
func text(v *jsondoc.Value, maxChars int) string { return v.Optional().Text(maxChars) }

func list(v *jsondoc.Value) []*jsondoc.Value { return v.Optional().List(0, maxItems) }

func unsigned(v *jsondoc.Value) int { return v.Optional().Int(0, math.MaxInt32) }

// uniqueID reads the id of a list's item.
func uniqueID(item *jsondoc.Value, seen jsondoc.Unique) string {
	field := item.Get("id").Required()
	id := field.Match(nameGrammar)
	seen.Add(field, id)
	return id
}

// escapes reports whether a path or glob could name something outside its root.
func escapes(name string) bool {
	name = strings.ReplaceAll(name, `\`, "/")
	return strings.HasPrefix(name, "/") || strings.Contains(name, ":") || slices.Contains(strings.Split(name, "/"), "..")
}

// file reads the path of a file that the package must hold, and returns "" after a problem.
func (r *reader) file(v *jsondoc.Value) string {
	written := v.Text(maxPathChars)
	if written == "" {
		return ""
	}
	name := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	if escapes(written) || !fs.ValidPath(name) || strings.ContainsFunc(name, unicode.IsControl) {
		v.Failf(`must be a relative path inside the package, without ".." or ":"`)
		return ""
	}
	if r.pkg != nil {
		if err := r.pkg.Require(name); err != nil {
			v.Failf("%v", err)
			return ""
		}
	}
	return name
}
