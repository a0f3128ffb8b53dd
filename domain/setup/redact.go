package setup

import (
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// minRedacted spares values so short that they would match ordinary text.
const minRedacted = 8

// Redact hides each credential wherever text repeats it, as it is or as services encode it.
func Redact(text string, credentials ...string) string {
	for _, value := range credentials {
		if len(value) < minRedacted {
			continue
		}
		quoted, _ := jsontext.AppendQuote(nil, value)
		inJSON := string(quoted[1 : len(quoted)-1])
		seen := map[string]bool{}
		for _, form := range []string{
			value, inJSON, strings.ReplaceAll(inJSON, "/", `\/`), url.QueryEscape(value),
			base64.RawStdEncoding.EncodeToString([]byte(value)),
		} {
			if !seen[form] {
				seen[form] = true
				text = strings.ReplaceAll(text, form, "[redacted]")
			}
		}
	}
	return text
}
