package upstream

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/setup"
	"plughost/server/jsonrpc"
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
	for _, value := range values {
		// A log has one line of a key at a time.
		s.fixed = append(s.fixed, value)
		for form := range strings.SplitSeq(value, "\n") {
			if form = strings.TrimSpace(form); !slices.Contains(s.fixed, form) {
				s.fixed = append(s.fixed, form)
			}
		}
	}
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

// json redacts each string and number by itself, so that the value stays valid. It returns value itself if that is clean.
func (s *secrets) json(value jsontext.Value) jsontext.Value {
	if s.all.Load().Empty() {
		return value
	}
	// An escape can spell any character.
	onlyEscaped := !s.all.Load().Finds(value)
	if onlyEscaped && !bytes.Contains(value, []byte(`\u`)) {
		return value
	}
	var clean jsontext.Value
	copied := 0
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsonrpc.Lenient)
	for {
		if kind := decoder.PeekKind(); kind != '"' && kind != '0' {
			if _, err := decoder.ReadToken(); err != nil {
				return append(clean, value[copied:]...)
			}
			continue
		}
		raw, _ := decoder.ReadValue() // the value is valid
		if onlyEscaped && !bytes.Contains(raw, []byte(`\u`)) {
			continue
		}
		text := string(raw)
		if raw.Kind() == '"' {
			text = string(jsonrpc.Unquote(raw))
		}
		if hidden := s.text(text); hidden != text {
			end := int(decoder.InputOffset())
			clean, copied = appendString(append(clean, value[copied:end-len(raw)]...), hidden), end
		}
	}
}
