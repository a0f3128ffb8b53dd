package permission

import (
	"context"
	"testing"

	"plughost/domain/plugin"
)

type acceptsTokens struct{ Repository }

func (acceptsTokens) CreateToken(context.Context, *Token, plugin.AuditEntry) error { return nil }

func TestAUserHasOnlySoManyTokens(t *testing.T) {
	a := &Authority{repo: acceptsTokens{}, tokens: map[Hash]*Token{}}
	for i := range maxTokens - 1 {
		a.admit(&Token{User: "ada", Hash: Hash{byte(i), byte(i >> 8)}})
	}
	issue := func(token Token) error {
		_, _, err := a.Issue(t.Context(), token)
		return err
	}
	if last, past := issue(Token{User: "ada"}), issue(Token{User: "ada"}); last != nil || plugin.CodeOf(past) != plugin.CodeLimitExceeded {
		t.Errorf("the last: %v; the next: %v", last, past)
	}
	if own, others := issue(Token{User: "ada", CommandLine: true}), issue(Token{User: "bob"}); own != nil || others != nil {
		t.Errorf("the command line's: %v; another user's: %v", own, others)
	}
}
