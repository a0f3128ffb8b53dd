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

func fold(word string) string { return plainLetters.Replace(strings.ToLower(word)) }

// split returns the words of a text without their accents, and with their case. A run of an unspaced script is one word.
func split(text string) (words []string) {
	text = strings.Map(func(r rune) rune {
		if r == '\'' || r == '’' || (r >= utf8.RuneSelf && unicode.IsMark(r)) {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		words = appendCut(words, run, func(before, r rune) bool { return unspaced(before) != unspaced(r) })
	}
	return words
}

// appendHumps appends the parts of a word such as saveNote or utf8.
func appendHumps(parts []string, word string) []string {
	return appendCut(parts, word, func(before, r rune) bool {
		return (unicode.IsLower(before) && unicode.IsUpper(r)) || unicode.IsDigit(before) != unicode.IsDigit(r)
	})
}

func appendCut(parts []string, text string, cutBetween func(before, r rune) bool) []string {
	start, before := 0, rune(0)
	for at, r := range text {
		if at > 0 && cutBetween(before, r) {
			parts, start = append(parts, text[start:at]), at
		}
		before = r
	}
	return append(parts, text[start:])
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
