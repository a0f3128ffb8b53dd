package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// unspaced reports whether r is of a script that puts no spaces between its words.
func unspaced(r rune) bool {
	return r >= utf8.RuneSelf && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai))
}

func isUnspaced(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unspaced(first)
}

// plainLetters holds the letters whose accent Unicode does not take apart.
var plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i", "ς", "σ")

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func fold(word string) string {
	if isASCII(word) {
		return strings.ToLower(word)
	}
	return plainLetters.Replace(strings.ToLower(word))
}

// bare drops a text's accents and apostrophes.
func bare(text string) string {
	if isASCII(text) {
		return strings.ReplaceAll(text, "'", "")
	}
	return strings.Map(func(r rune) rune {
		if r == '\'' || r == '’' || kindOf(r) == mark {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
}

// kind is what a character is to the cutting of words.
type kind uint8

const (
	gap kind = iota
	mark
	lower
	upper
	caseless
	digit
	// An unspaced script has digits of its own.
	unspacedLetter
	unspacedDigit
)

func kindOf(r rune) kind {
	switch {
	case 'a' <= r && r <= 'z':
		return lower
	case r == ' ':
		return gap
	case 0x4e00 <= r && r <= 0x9fff: // nearly all Chinese, which would take several tables to tell
		return unspacedLetter
	}
	return kindByTables(r)
}

func kindByTables(r rune) kind {
	switch isLetter, isDigit := unicode.IsLetter(r), unicode.IsDigit(r); {
	case !isLetter && !isDigit && unicode.IsMark(r):
		return mark
	case !isLetter && !isDigit:
		return gap
	case isDigit && unspaced(r):
		return unspacedDigit
	case isDigit:
		return digit
	case unspaced(r):
		return unspacedLetter
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r):
		return upper
	}
	return caseless
}

func (k kind) isUnspaced() bool { return k == unspacedLetter || k == unspacedDigit }
func (k kind) isDigit() bool    { return k == digit || k == unspacedDigit }

// split returns the words of a text without their accents, and with their case. A run of an unspaced script is one word.
func split(text string) []string { return appendWords(nil, text) }

func appendWords(words []string, text string) []string {
	text = bare(text)
	start, before := 0, gap
	for at, r := range text {
		now := kindOf(r)
		if before != gap && (now == gap || now.isUnspaced() != before.isUnspaced()) {
			words, before = append(words, text[start:at]), gap
		}
		if before == gap {
			start = at
		}
		before = now
	}
	if before != gap {
		words = append(words, text[start:])
	}
	return words
}

// appendHumps appends the parts of a word such as saveNote or utf8.
func appendHumps(parts []string, word string) []string {
	start, before := 0, gap
	for at, r := range word {
		now := kindOf(r)
		if at > 0 && ((before == lower && now == upper) || before.isDigit() != now.isDigit()) {
			parts, start = append(parts, word[start:at]), at
		}
		before = now
	}
	return append(parts, word[start:])
}

// letters is a set of characters that may claim too many. It rules most texts out without reading them.
type letters uint64

func lettersOf(text string) (set letters) {
	for _, r := range text {
		if 'a' <= r && r <= 'z' {
			set |= 1 << (r - 'a')
		} else {
			set |= 1 << (26 + r%38)
		}
	}
	return set
}
