// Package stylesheet reads the CSS that plugins supply, for those who decide what of it to keep.
package stylesheet

import (
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

// Values says what a declaration's value may hold besides names, numbers and arithmetic.
type Values struct {
	Functions []string
	Strings   bool
	// URL, if set, judges a whole url(...) token.
	URL func(token string) bool
}

// Allow judges the very text that is written out.
func (v Values) Allow(value string) bool {
	// An escape could disguise anything, and "<" could end the style element.
	if value == "" || strings.ContainsAny(value, `\<`) {
		return false
	}
	depth := 0
	for lexer := css.NewLexer(parse.NewInputString(value)); depth >= 0; {
		kind, data := lexer.Next()
		text, allowed := string(data), true
		switch kind {
		case css.ErrorToken:
			return depth == 0
		case css.FunctionToken:
			allowed = slices.Contains(v.Functions, strings.ToLower(strings.TrimSuffix(text, "(")))
			depth++
		case css.LeftParenthesisToken:
			depth++
		case css.RightParenthesisToken:
			depth--
		case css.URLToken:
			allowed = v.URL != nil && v.URL(text)
		case css.StringToken:
			allowed = v.Strings && len(text) > 1 && text[0] == text[len(text)-1]
		case css.DelimToken:
			allowed = strings.Contains("+-*/", text)
		case css.IdentToken, css.CustomPropertyNameToken, css.HashToken, css.NumberToken, css.PercentageToken, css.DimensionToken,
			css.CommaToken, css.WhitespaceToken:
		default:
			allowed = false
		}
		if !allowed {
			return false
		}
	}
	return false
}

// Walk reports each block's start and end and each declaration, and passes over what is malformed.
func Walk(source string, inline bool, visit func(kind css.GrammarType, name, value string)) {
	parser := css.NewParser(parse.NewInputString(source), inline)
	for {
		kind, _, name := parser.Next()
		var value strings.Builder
		switch kind {
		case css.ErrorGrammar:
			if !parser.HasParseError() {
				return
			}
		case css.BeginAtRuleGrammar, css.BeginRulesetGrammar, css.DeclarationGrammar, css.CustomPropertyGrammar:
			for _, token := range parser.Values() {
				value.Write(token.Data)
			}
		default:
		}
		visit(kind, string(name), value.String())
	}
}
