// Package theme makes a plugin's style sheet safe for the console to apply to itself.
package theme

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"

	"plughost/domain/plugin"
	"plughost/domain/stylesheet"
)

// maxBytes is the format's own limit.
const maxBytes = 256 << 10

// properties are the only ordinary ones that a theme sets. None can move, cover or reword anything.
var properties = []string{"color", "background", "background-color", "accent-color", "caret-color"}

type grammars struct{ selector, customProperty, plainColour *regexp.Regexp }

var grammar = sync.OnceValue(func() grammars {
	const attribute = `\[data-[a-z-]+(=([\w-]+|"[\w.:-]*"|'[\w.:-]*'))?\]`
	return grammars{
		selector:       regexp.MustCompile(`^(:root|html|body|` + attribute + `)(` + attribute + `)*$`),
		plainColour:    regexp.MustCompile(`^(#[0-9a-f]{3,8}|var\(--[\w-]+\))$`),
		customProperty: regexp.MustCompile(`^--[\w-]+$`),
	}
})

// Sanitize writes a theme out afresh with only the colours, in custom properties or not, that it sets on the document's root.
// It refuses one that tries to load or run something, or of which nothing is left.
func Sanitize(sheet []byte) (string, error) {
	sheet = bytes.TrimPrefix(sheet, []byte("\ufeff"))
	if len(sheet) > maxBytes {
		return "", refuse("is larger than %d KiB", maxBytes>>10)
	}
	if token := firstActive(string(sheet)); token != "" {
		return "", refuse("could load or run something: %.60q", token)
	}
	kept := rootRules(string(sheet))
	if kept == "" {
		return "", refuse("sets no colour on :root")
	}
	return kept, nil
}

func refuse(format string, args ...any) error {
	return plugin.Errorf(plugin.CodePackageInvalid, "The theme "+format+".", args...)
}

// firstActive tells an author that a theme will not work. Safety rests on rootRules, which would keep none of this.
func firstActive(sheet string) string {
	for lexer := css.NewLexer(parse.NewInputString(sheet)); ; {
		kind, data := lexer.Next()
		token, active := strings.ToLower(string(data)), false
		switch kind {
		case css.ErrorToken:
			return ""
		case css.AtKeywordToken, css.FunctionToken:
			active = strings.Contains(token, `\`) || token == "@import" || token == "expression(" || strings.HasSuffix(token, "image-set(")
		case css.URLToken:
			active = !strings.HasPrefix(strings.TrimLeft(strings.TrimPrefix(token, "url("), "\"' \t\r\n"), "data:")
		case css.BadURLToken, css.CDOToken:
			active = true
		case css.DelimToken:
			active = token == "<"
		case css.IdentToken:
			active = token == "javascript"
		default:
		}
		if active {
			return string(data)
		}
	}
}

func rootRules(sheet string) string {
	var kept, declarations strings.Builder
	var selectors []string
	depth := 0
	stylesheet.Walk(sheet, false, func(kind css.GrammarType, name, value string) {
		switch kind {
		case css.BeginAtRuleGrammar, css.BeginRulesetGrammar:
			if depth++; depth == 1 {
				selectors = slices.DeleteFunc(strings.Split(name+value, ","), func(s string) bool { return !grammar().selector.MatchString(s) })
			}
		case css.DeclarationGrammar, css.CustomPropertyGrammar:
			if depth == 1 && len(selectors) > 0 {
				declarations.WriteString(declaration(name, value))
			}
		case css.EndAtRuleGrammar, css.EndRulesetGrammar:
			if depth = max(depth-1, 0); depth == 0 && declarations.Len() > 0 {
				kept.WriteString(strings.Join(selectors, ", ") + " {\n" + declarations.String() + "}\n")
				declarations.Reset()
			}
		default:
		}
	})
	return kept.String()
}

func declaration(name, value string) string {
	// Without !important the console has the last word wherever it needs it.
	value = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(value), "!important"))
	if !isColour(value) || !slices.Contains(properties, name) && !grammar().customProperty.MatchString(name) {
		return ""
	}
	return "  " + name + ": " + value + ";\n"
}
