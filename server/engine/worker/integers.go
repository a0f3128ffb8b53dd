package worker

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// longInteger is the fewest digits that a JavaScript number may fail to hold: 2^53 has 16.
const longInteger = 16

// hasLongInteger reports whether text has an integer of at least longInteger digits. Digits within
// strings, such as the ids in a fetched body, do not count.
func hasLongInteger(text []byte) bool {
	if !hasDigitRun(text) {
		return false
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		if tokens.PeekKind() != '0' {
			if _, err := tokens.ReadToken(); err != nil {
				return false
			}
		} else if number, err := tokens.ReadValue(); err != nil {
			return false
		} else if len(number) >= longInteger && !bytes.ContainsAny(number, ".eE") {
			return true
		}
	}
}

// hasDigitRun looks at only every longInteger-th byte, since a run must cover one of them.
func hasDigitRun(text []byte) bool {
	for i := longInteger - 1; i < len(text); i += longInteger {
		if !isDigit(text[i]) {
			continue
		}
		start, end := i, i+1
		for start > 0 && isDigit(text[start-1]) {
			start--
		}
		for end < len(text) && isDigit(text[end]) {
			end++
		}
		if end-start >= longInteger {
			return true
		}
	}
	return false
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
