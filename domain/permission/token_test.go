package permission

import (
	"context"
	"strconv"
	"testing"
	"time"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

type acceptsTokens struct{ Repository }

func (acceptsTokens) CreateToken(context.Context, *Token, plugin.AuditEntry) error { return nil }

func (acceptsTokens) DeleteToken(context.Context, string, plugin.AuditEntry) error { return nil }

func TestSignInsAtTheLimitReplaceTheirOldestIdleNamesake(t *testing.T) {
	a := newAuthority(acceptsTokens{}, &event.Changes{})
	var held []*Token
	for i := range maxTokens {
		held = append(held, &Token{ID: strconv.Itoa(i), User: "ada", Role: Card, Name: "browser", Hash: Hash{byte(i), byte(i >> 8)}, CreatedAt: time.Unix(int64(i), 0)})
		a.admit(held[i])
	}
	held[0].Name = "kept by an app"
	_ = held[1].Enter(Following)
	for _, role := range []Role{Card, Owner} {
		if _, _, err := a.issue(t.Context(), Token{User: "ada", Role: role, Name: "browser"}, true); err != nil {
			t.Errorf("as %s: %v", role, err)
		}
	}
	if _, _, err := a.Issue(t.Context(), Token{User: "ada", Role: Card, Name: "browser"}); plugin.CodeOf(err) != plugin.CodeLimitExceeded {
		t.Errorf("a token made by hand: %v", err)
	}
	for i, token := range held {
		if gone := a.tokens[token.Hash] == nil; gone != (i == 2) {
			t.Errorf("token %d is gone: %t", i, gone)
		}
	}
}

func TestAUserHasOnlySoManyTokens(t *testing.T) {
	a := newAuthority(acceptsTokens{}, nil)
	for i := range maxTokens - 1 {
		a.admit(&Token{ID: strconv.Itoa(i), User: "ada", Hash: Hash{byte(i), byte(i >> 8)}})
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
