package script

import (
	"errors"
	"io"
	"slices"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// token's zero value stands before the start of a text and after its end.
type token struct {
	kind js.TokenType
	text []byte
	// member marks a name that follows a dot.
	member bool
}

func (t token) is(text string) bool { return string(t.text) == text }

func (t token) isDot() bool { return t.kind == js.DotToken || t.kind == js.OptChainToken }

// literal returns the value of a string or template that has no escape and no substitution.
func (t token) literal() (string, bool) {
	if t.kind != js.StringToken && t.kind != js.TemplateToken || slices.Contains(t.text, '\\') {
		return "", false
	}
	return string(t.text[1 : len(t.text)-1]), true
}

// tokens gives the tokens of a text that are neither space nor comment.
type tokens struct {
	lexer *js.Lexer
	last  token
	// conditions says of each open parenthesis whether a statement follows its end.
	conditions []bool
	// divides is set where a slash cannot start a regular expression.
	divides       bool
	ended, failed bool
}

func newTokens(source []byte) *tokens {
	// The lexer writes a terminator into spare capacity.
	return &tokens{lexer: js.NewLexer(parse.NewInputBytes(slices.Clip(source)))}
}

func (s *tokens) next() token {
	for !s.ended {
		kind, text := s.lexer.Next()
		if (kind == js.DivToken || kind == js.DivEqToken) && !s.divides {
			kind, text = s.lexer.RegExp()
		}
		switch kind {
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
		case js.ErrorToken:
			s.ended, s.failed = true, !errors.Is(s.lexer.Err(), io.EOF)
		default:
			t := token{kind: kind, text: text, member: s.last.isDot() && js.IsIdentifierName(kind)}
			s.divides, s.last = s.endsValue(t), t
			return t
		}
	}
	return token{}
}

func (s *tokens) endsValue(t token) bool {
	switch t.kind {
	case js.OpenParenToken:
		s.conditions = append(s.conditions, !s.last.member && (s.last.is("if") || s.last.is("while") || s.last.is("for")))
		return false
	case js.CloseParenToken:
		open := len(s.conditions) - 1
		if open < 0 {
			return true
		}
		condition := s.conditions[open]
		s.conditions = s.conditions[:open]
		return !condition
	case js.CloseBracketToken, js.StringToken, js.TemplateToken, js.TemplateEndToken, js.RegExpToken, js.PrivateIdentifierToken,
		js.IncrToken, js.DecrToken, js.ThisToken, js.NullToken, js.TrueToken, js.FalseToken:
		return true
	default:
		return t.member || js.IsIdentifier(t.kind) || js.IsNumeric(t.kind)
	}
}
