package upstream

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/setup"
)

// maxTokens covers the access tokens that can still be valid.
const maxTokens = 4

// secrets keeps what a server was given out of all that it says.
type secrets struct {
	all atomic.Pointer[setup.Redactor]

	mu            sync.Mutex
	fixed, tokens []string
}

func (s *secrets) fix(values []string) {
	s.fixed = values
	s.all.Store(setup.NewRedactor(s.fixed...))
}

func (s *secrets) addToken(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.tokens, token) {
		return
	}
	s.tokens = append(s.tokens[max(0, len(s.tokens)+1-maxTokens):], token)
	s.all.Store(setup.NewRedactor(slices.Concat(s.fixed, s.tokens)...))
}

func (s *secrets) text(text string) string { return s.all.Load().Redact(text) }

func (s *secrets) json(value jsontext.Value) jsontext.Value { return s.all.Load().RedactJSON(value) }
