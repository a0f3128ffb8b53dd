package setup

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

const lowerDigits, upperDigits = "0123456789abcdef", "0123456789ABCDEF"

// keptInURLs is the punctuation, beyond "-._", that each common encoder leaves as it is.
var keptInURLs = []string{
	"",                  // PHP's urlencode
	"~",                 // RFC 3986, Go's and Python's queries
	"~/",                // Python's quote
	"*",                 // URLSearchParams, Java
	"!*()",              // .NET
	"~!*'()",            // encodeURIComponent
	"~$&+=:@",           // a segment of a path in Go
	"~!*'();/?:@&=+$,#", // encodeURI
}

// htmlEscapes holds, for each common encoder, characters and what it writes for them beyond &, < and >.
var htmlEscapes = [][]string{
	{},
	{`"`, "&#34;", "'", "&#39;"}, // Go, Jinja
	{`"`, "&#34;", "'", "&#39;", "+", "&#43;"}, // Go's templates
	{`"`, "&quot;"},
	{`"`, "&quot;", "'", "&#39;"},                                // Express, Rails
	{`"`, "&quot;", "'", "&#x27;"},                               // Python, React
	{`"`, "&quot;", "'", "&#039;"},                               // PHP
	{`"`, "&quot;", "'", "&apos;"},                               // XML
	{`"`, "&quot;", "'", "&#x27;", "/", "&#x2F;"},                // OWASP
	{`"`, "&quot;", "'", "&#x27;", "=", "&#x3D;", "`", "&#x60;"}, // Handlebars
}

// spellings are the ways in which JSON, URLs and HTML write a value.
func spellings(value string) []string {
	forms := []string{value, strings.ToLower(value)} // as in the host name of a redirect
	quotable := []string{value}
	if strings.ContainsFunc(value, func(r rune) bool { return !isUnreserved(r) }) {
		for _, kept := range keptInURLs {
			upper, lower := percentEscaped(value, kept, upperDigits), percentEscaped(value, kept, lowerDigits)
			inForm := strings.ReplaceAll(upper, "%20", "+")
			forms = append(forms, upper, lower, inForm, strings.ReplaceAll(lower, "%20", "+"), url.QueryEscape(inForm))
		}
		for _, pairs := range htmlEscapes {
			escaped := strings.NewReplacer(append([]string{"&", "&amp;", "<", "&lt;", ">", "&gt;"}, pairs...)...).Replace(value)
			forms = append(forms, escaped)
		}
		// A URL is often within JSON, and a path keeps some characters, such as &, that JSON may escape.
		quotable = slices.Compact(append(quotable, url.PathEscape(value)))
	}
	for _, text := range quotable {
		for _, inJSON := range jsonSpellings(text) {
			// PHP escapes slashes, and JSON is often sent as a string within more of it.
			slashed := strings.ReplaceAll(inJSON, "/", `\/`)
			forms = append(forms, inJSON, slashed, jsonEscaped(inJSON), jsonEscaped(slashed))
		}
	}
	return forms
}

func percentEscaped(value, kept, digits string) string {
	var text []byte
	for _, c := range []byte(value) {
		if isUnreserved(rune(c)) || strings.IndexByte(kept, c) >= 0 {
			text = append(text, c)
		} else {
			text = append(text, '%', digits[c>>4], digits[c&15])
		}
	}
	return string(text)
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
			forms = append(forms, unicodeEscaped(value, lowerDigits, escapes), unicodeEscaped(value, upperDigits, escapes))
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

// withLines adds each line of a value such as a private key, since a log has one at a time.
func withLines(values []string) []string {
	all := slices.Clip(values)
	for _, value := range values {
		for line := range strings.SplitSeq(value, "\n") {
			if line = strings.TrimSpace(line); line != value {
				all = append(all, line)
			}
		}
	}
	return all
}

// isUnreserved reports whether URLs and HTML always write a character as it is.
func isUnreserved(r rune) bool { return isAlphanumeric(r) || r == '-' || r == '.' || r == '_' }

func isAlphanumeric(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
