package setup

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// RedactJSON redacts each name, string and number of a valid value by itself, so that escapes hide
// nothing and the result is still JSON. It returns value itself if that is clean.
func (r *Redactor) RedactJSON(value jsontext.Value) jsontext.Value {
	if r.Empty() {
		return value
	}
	onlyEscaped := !r.Finds(value)
	if onlyEscaped && !hasOptionalEscape(value) {
		return value
	}
	var clean jsontext.Value
	copied := 0
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for {
		if kind := decoder.PeekKind(); kind != '"' && kind != '0' {
			if _, err := decoder.ReadToken(); err != nil {
				break
			}
			continue
		}
		raw, err := decoder.ReadValue()
		if err != nil {
			break
		}
		if onlyEscaped && !hasOptionalEscape(raw) {
			continue
		}
		text := []byte(raw)
		if raw.Kind() == '"' {
			text, _ = jsontext.AppendUnquote(nil, raw) // what is not UTF-8 is replaced
		}
		if r.Finds(text) {
			end := int(decoder.InputOffset())
			clean, _ = jsontext.AppendQuote(append(clean, value[copied:end-len(raw)]...), r.Redact(string(text)))
			copied = end
		}
	}
	if clean == nil {
		return value
	}
	return append(clean, value[copied:]...)
}

// hasOptionalEscape finds the escapes that an encoder may use or not, which can spell a form in more ways than are listed.
func hasOptionalEscape(text []byte) bool {
	return bytes.Contains(text, []byte(`\u`)) || bytes.Contains(text, []byte(`\/`))
}
