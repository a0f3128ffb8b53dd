package setup

import (
	"encoding/base64"
	"encoding/hex"
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

// spellings are the ways in which JSON, URLs and HTML write a value.
func spellings(value string) []string {
	inQuery := url.QueryEscape(value)
	forms := []string{
		value, html.EscapeString(value),
		strings.ToLower(value), // as in the host name of a redirect
		inQuery, strings.ReplaceAll(inQuery, "%2F", "/"), strings.ReplaceAll(inQuery, "+", "%20"),
		lowerEscapes(inQuery), url.QueryEscape(inQuery),
	}
	for _, inJSON := range slices.Concat(jsonSpellings(value), jsonSpellingsInPath(value)) {
		// PHP escapes slashes, and JSON is often sent as a string within more of it.
		slashed := strings.ReplaceAll(inJSON, "/", `\/`)
		forms = append(forms, inJSON, slashed, jsonEscaped(inJSON), jsonEscaped(slashed))
	}
	return forms
}

// jsonSpellingsInPath are for a URL within JSON: a path keeps some characters, such as &, that JSON may escape.
func jsonSpellingsInPath(value string) []string {
	if inPath := url.PathEscape(value); inPath != value {
		return jsonSpellings(inPath)
	}
	return nil
}

func jsonSpellings(value string) []string {
	forms := []string{jsonEscaped(value)}
	beyondASCII := func(r rune) bool { return r > unicode.MaxASCII }
	for _, escapes := range []func(rune) bool{
		beyondASCII, // Python
		func(r rune) bool { return strings.ContainsRune("<>&", r) },                        // Go
		func(r rune) bool { return strings.ContainsRune("<>&='", r) },                      // Gson
		func(r rune) bool { return strings.ContainsRune("<>&+'\"`", r) || beyondASCII(r) }, // .NET
		func(rune) bool { return true },
	} {
		if strings.ContainsFunc(value, escapes) {
			forms = append(forms, unicodeEscaped(value, "0123456789abcdef", escapes), unicodeEscaped(value, "0123456789ABCDEF", escapes))
		}
	}
	return forms
}

func jsonEscaped(value string) string {
	quoted, _ := jsontext.AppendQuote(nil, value) // invalid UTF-8 is replaced, as a service would
	return string(quoted[1 : len(quoted)-1])
}

func unicodeEscaped(value, digits string, escapes func(rune) bool) string {
	var text []byte
	for _, r := range value {
		if !escapes(r) {
			text = append(text, jsonEscaped(string(r))...)
			continue
		}
		for _, unit := range utf16.AppendRune(make([]uint16, 0, 2), r) {
			text = append(text, '\\', 'u', digits[unit>>12], digits[unit>>8&15], digits[unit>>4&15], digits[unit&15])
		}
	}
	return string(text)
}

// lowerEscapes turns %2F into %2f.
func lowerEscapes(inQuery string) string {
	parts := strings.Split(inQuery, "%")
	for i, part := range parts[1:] {
		parts[i+1] = strings.ToLower(part[:2]) + part[2:]
	}
	return strings.Join(parts, "%")
}

// encodings are a value in hex and base64. Within a longer text, such as Basic authentication's
// user:password, its base64 depends on its offset, and the characters at each end on its neighbours.
func encodings(value string) []string {
	inHex := hex.EncodeToString([]byte(value))
	forms := []string{inHex, strings.ToUpper(inHex)}
	inBase64 := []string{base64.RawStdEncoding.EncodeToString([]byte(value))}
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), value...))
		inBase64 = append(inBase64, encoded[(offset*8+5)/6:(offset+len(value))*8/6])
	}
	for _, text := range slices.Compact(inBase64) {
		forURL := strings.ReplaceAll(strings.ReplaceAll(text, "+", "-"), "/", "_")
		forms = append(forms, text, forURL, strings.ReplaceAll(text, "/", `\/`), url.QueryEscape(text))
	}
	return forms
}

// withBasicPasswords adds the password in each value that is user:password in base64, which a service may repeat decoded.
func withBasicPasswords(values []string) []string {
	all := slices.Clip(values)
	for _, value := range values {
		decoded, err := base64.StdEncoding.DecodeString(value)
		user, password, isPair := strings.Cut(string(decoded), ":")
		if err == nil && isPair && !strings.ContainsFunc(user+password, func(r rune) bool { return r < ' ' || r > '~' }) {
			// Some services take the key as the user, with no password or a token one.
			if len(password) < minRedactedWord {
				password = user
			}
			all = append(all, password)
		}
	}
	return all
}

func isAlphanumeric(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
