package pi

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"plughost/domain/format/jsondoc"
)

const (
	maxVersionChars = 64
	// maxIconBytes keeps an icon small enough to send inside a card.
	maxIconBytes = 512 << 10
)

// An id is a segment of URL paths, so it cannot be made of dots.
var idGrammar = jsondoc.NewGrammar(`[A-Za-z0-9][A-Za-z0-9_-]*(\.[A-Za-z0-9_-]+)*`, 128,
	`words of letters, digits, "_" and "-", joined by "." and starting with a letter or digit`)

func (r *reader) readIdentity() {
	root, m := r.root, &r.m
	unsigned(root.Get("schemaVersion").Optional().Required())
	m.ID = root.Get("id").Required().Match(idGrammar)
	m.Version = root.Get("version").Required().Text(maxVersionChars)
	local := r.inLocale(root.Get("i18n"))
	m.Name = cmp.Or(text(local.Peek("name"), maxLabelChars), root.Get("name").Required().Text(maxLabelChars))
	m.Description = cmp.Or(text(local.Peek("description"), maxTextChars), text(root.Get("description"), maxTextChars))
	author := root.Get("author")
	if author.Kind() == '{' {
		author = author.Get("name")
	}
	m.Author = text(author, maxLabelChars)
	r.readIcon()
}

// readIcon takes an icon only if it can be shown. The desktop application never opens it, so real plugins name missing ones.
func (r *reader) readIcon() {
	name := path.Clean(r.root.Get("icon").Literal())
	if escapes(name) || !slices.Contains([]string{".png", ".jpg", ".jpeg", ".webp", ".gif"}, strings.ToLower(path.Ext(name))) {
		return
	}
	if info, err := fs.Stat(r.fsys, name); err == nil && info.Mode().IsRegular() && info.Size() <= maxIconBytes {
		r.m.Icon = name
	}
}

// inLocale returns the field of an object that is keyed by locale.
func (r *reader) inLocale(byLocale *jsondoc.Value) *jsondoc.Value {
	if own := byLocale.Peek(r.locale); own.Present() {
		return own
	}
	return byLocale.Peek("en")
}

// title reads a string, or an object with one for each locale.
func (r *reader) title(v *jsondoc.Value) string {
	if v.Kind() != '{' {
		return text(v, maxLabelChars)
	}
	v.Get("en").Required().Text(maxLabelChars)
	v.Get("zh-CN").Required().Text(maxLabelChars)
	return text(r.inLocale(v), maxLabelChars)
}
