package setup

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// minRedacted spares values so short that they would match ordinary text.
const minRedacted = 8

// Redactor hides credentials wherever text repeats them, as they are or as services encode them.
type Redactor struct{ forms []string }

// NewRedactor works out the forms once, for whoever has much text to search.
func NewRedactor(credentials ...string) *Redactor {
	var forms []string
	for _, value := range credentials {
		if len(value) < minRedacted {
			continue
		}
		quoted, _ := jsontext.AppendQuote(nil, value)
		inJSON := string(quoted[1 : len(quoted)-1])
		// The longer forms first, since they may hold a shorter one.
		forms = append(forms, slices.Compact([]string{
			strings.ReplaceAll(inJSON, "/", `\/`), inJSON, url.QueryEscape(value), url.PathEscape(value), value,
			strings.ToLower(value), // as in the host name of a redirect
			base64.RawStdEncoding.EncodeToString([]byte(value)),
		})...)
	}
	return &Redactor{forms}
}

// Empty reports whether there is nothing to hide.
func (r *Redactor) Empty() bool { return len(r.forms) == 0 }

// Finds reports whether Redact would change text.
func (r *Redactor) Finds(text []byte) bool {
	return slices.ContainsFunc(r.forms, func(form string) bool { return bytes.Contains(text, []byte(form)) })
}

// Redact returns text without the credentials.
func (r *Redactor) Redact(text string) string {
	for _, form := range r.forms {
		text = strings.ReplaceAll(text, form, "[redacted]")
	}
	return text
}

// Redact is for one text.
func Redact(text string, credentials ...string) string {
	return NewRedactor(credentials...).Redact(text)
}
