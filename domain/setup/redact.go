package setup

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
)

const (
	redacted = "[redacted]"
	// minRedacted is the length from which a value is hidden wherever it stands, encoded or not.
	minRedacted = 8
	// minRedactedWord is the length from which a value of letters and digits is hidden where it is a word by itself.
	// Anything shorter or plainer turns up in ordinary text, where hiding it would also give it away.
	minRedactedWord = 6

	// sampleSize is how many bytes Finds looks at in one place, and maxStride how far it goes to the next at most.
	sampleSize, maxStride = 4, 32
	// sieveBits leaves a key's few hundred samples a false alarm in about two hundred.
	sieveBits = 16
	// bytesPerAlarm is the rate of false alarms past which a plain search is cheaper than the sieve.
	bytesPerAlarm = 256
)

// ordinaryValues end up among credentials, as an imported variable or a default password, and are no secret.
var ordinaryValues = []string{
	"production", "development", "integration", "standard", "enterprise", "personal", "internal", "external", "disabled", "required",
	"optional", "readonly", "read-only", "headless", "chromium", "markdown", "localhost", "127.0.0.1", "postgres", "postgresql",
	"password", "undefined", "anonymous", "application/json", "base64", "sha256", "oauth2", "python3", "sqlite3",
}

// Redactor hides credentials wherever text repeats them, as they are or as services encode them.
type Redactor struct {
	// forms has the longer first, since they may hold a shorter one.
	forms []form
	// sieve has a bit for each of the first stride samples of each form. A text that holds a form
	// therefore has one of them at a multiple of stride, and one pass serves all the forms.
	sieve  *[1 << sieveBits / 64]uint64
	stride int
}

type form struct {
	text []byte
	// alone is set for one that counts only as a whole word.
	alone bool
}

// NewRedactor works out the forms once, for whoever has much text to search.
func NewRedactor(credentials ...string) *Redactor {
	r := &Redactor{}
	for _, value := range withBasicPasswords(withLines(credentials)) {
		switch {
		case slices.Contains(ordinaryValues, strings.ToLower(value)):
		case len(value) >= minRedacted:
			r.add(false, slices.Concat(spellings(value), encodings(value)))
		case len(value) >= minRedactedWord && strings.ContainsFunc(value, unicode.IsLetter) && strings.ContainsFunc(value, unicode.IsDigit):
			r.add(true, spellings(value))
		}
	}
	if r.Empty() {
		return r
	}
	slices.SortFunc(r.forms, func(a, b form) int { return cmp.Or(len(b.text)-len(a.text), bytes.Compare(a.text, b.text)) })
	r.forms = slices.CompactFunc(r.forms, func(a, b form) bool { return a.alone == b.alone && bytes.Equal(a.text, b.text) })
	r.sieve, r.stride = new([1 << sieveBits / 64]uint64), min(maxStride, len(r.forms[len(r.forms)-1].text)-sampleSize+1)
	for _, f := range r.forms {
		for i := range r.stride {
			bit := bitOf(f.text[i:])
			r.sieve[bit/64] |= 1 << (bit % 64)
		}
	}
	return r
}

func (r *Redactor) add(alone bool, texts []string) {
	for _, text := range texts {
		// Lower case can be shorter than the value.
		if len(text) >= minRedactedWord {
			r.forms = append(r.forms, form{[]byte(text), alone})
		}
	}
}

// bitOf is Fibonacci hashing of the sample that text starts with.
func bitOf(text []byte) uint32 {
	return binary.LittleEndian.Uint32(text) * 2654435761 >> (32 - sieveBits)
}

// Empty reports whether there is nothing to hide.
func (r *Redactor) Empty() bool { return len(r.forms) == 0 }

// Longest is the most bytes that a credential can take in a text.
func (r *Redactor) Longest() int {
	if r.Empty() {
		return 0
	}
	return len(r.forms[0].text)
}

// Finds reports whether Redact would change text. It does not allocate.
func (r *Redactor) Finds(text []byte) bool {
	if r.Empty() {
		return false
	}
	alarms, sieve, stride := len(text)/bytesPerAlarm, r.sieve, r.stride
	for i := 0; i+sampleSize <= len(text); i += stride {
		if bit := bitOf(text[i:]); sieve[bit/64]&(1<<(bit%64)) == 0 {
			continue
		}
		last := i
		if alarms--; alarms < 0 {
			last = len(text)
		}
		if slices.ContainsFunc(r.forms, func(f form) bool { return f.index(text, max(0, i-stride), last) >= 0 }) {
			return true
		}
		i = last
	}
	return false
}

// index returns the first place from first to last at which the form begins, or -1.
func (f form) index(text []byte, first, last int) int {
	for end := min(len(text), last+len(f.text)); first < end; first++ {
		skipped := bytes.Index(text[first:end], f.text)
		if skipped < 0 {
			break
		}
		if first += skipped; !f.alone || standsAlone(text, first, first+len(f.text)) {
			return first
		}
	}
	return -1
}

func standsAlone(text []byte, start, end int) bool {
	// What ends an escape, as in \n, %20 and \u0022, is no part of a word.
	escaped := func(mark string, length int) bool {
		return start >= length && bytes.HasPrefix(text[start-length:], []byte(mark))
	}
	begins := start == 0 || !isAlphanumeric(rune(text[start-1])) || escaped(`\`, 2) || escaped("%", 3) || escaped(`\u`, 6)
	return begins && (end == len(text) || !isAlphanumeric(rune(text[end])))
}

// Redact returns text without the credentials.
func (r *Redactor) Redact(text string) string {
	if r.Empty() || !r.Finds([]byte(text)) {
		return text
	}
	rest := []byte(text)
	for _, f := range r.forms {
		var clean []byte
		copied := 0
		for at := f.index(rest, 0, len(rest)); at >= 0; at = f.index(rest, copied, len(rest)) {
			clean, copied = append(append(clean, rest[copied:at]...), redacted...), at+len(f.text)
		}
		if clean != nil {
			rest = append(clean, rest[copied:]...)
		}
	}
	return string(rest)
}

// Redact is for one text.
func Redact(text string, credentials ...string) string {
	return NewRedactor(credentials...).Redact(text)
}
