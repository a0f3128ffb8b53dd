// Package jsonquote writes the long strings of a call as JSON. The libraries go a byte at a time, and none takes
// the engine's strings, which are Latin-1 or UTF-16 and may hold lone surrogates.
package jsonquote

import (
	"encoding/binary"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const ones, highBits = 0x0101010101010101, 0x8080808080808080

var shortEscapes = [utf8.RuneSelf]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

func isVerbatim(c byte) bool { return ' ' <= c && c < utf8.RuneSelf && c != '"' && c != '\\' }

// Append adds text as a JSON string. What is not UTF-8 is replaced.
func Append(out, text []byte) []byte {
	if !utf8.Valid(text) {
		out, _ = jsontext.AppendQuote(out, text) // the error only reports that
		return out
	}
	return append(appendBytes(append(out, '"'), text, 0), '"')
}

// AppendLatin1 adds what goes between a string's quotes.
func AppendLatin1(out, text []byte) []byte { return appendBytes(out, text, highBits) }

// appendBytes copies whole words that hold nothing special. A byte with a bit of alsoSpecial is special too.
func appendBytes(out, text []byte, alsoSpecial uint64) []byte {
	out = slices.Grow(out, len(text))
	for piece := range slices.Chunk(text, 8) {
		if len(piece) == 8 {
			word := binary.LittleEndian.Uint64(piece)
			// A subtraction sets an ASCII byte's high bit if the byte was less than what is taken from it.
			if ((word-ones*' ')|((word^ones*'"')-ones)|((word^ones*'\\')-ones))&^word&highBits|word&alsoSpecial == 0 {
				out = binary.LittleEndian.AppendUint64(out, word)
				continue
			}
		}
		for _, c := range piece {
			switch {
			case c == '"' || c == '\\':
				out = append(out, '\\', c)
			case c >= ' ' && c&byte(alsoSpecial) == 0:
				out = append(out, c)
			default:
				out = appendSpecial(out, rune(c))
			}
		}
	}
	return out
}

// AppendUTF16 is AppendLatin1 for the engine's other strings.
func AppendUTF16(out []byte, text []uint16) []byte {
	out = slices.Grow(out, len(text))
	for i := 0; i < len(text); i++ {
		c := rune(text[i])
		if c < utf8.RuneSelf && isVerbatim(byte(c)) {
			out = append(out, byte(c))
			continue
		}
		if utf16.IsSurrogate(c) && i+1 < len(text) {
			if pair := utf16.DecodeRune(c, rune(text[i+1])); pair != utf8.RuneError {
				c = pair
				i++
			}
		}
		out = appendSpecial(out, c)
	}
	return out
}

// appendSpecial adds a character that is not verbatim.
func appendSpecial(out []byte, c rune) []byte {
	const hex = "0123456789abcdef"
	switch {
	case c >= utf8.RuneSelf && !utf16.IsSurrogate(c):
		return utf8.AppendRune(out, c)
	case c < utf8.RuneSelf && shortEscapes[c] != 0:
		return append(out, '\\', shortEscapes[c])
	default:
		return append(out, '\\', 'u', hex[c>>12], hex[c>>8&15], hex[c>>4&15], hex[c&15])
	}
}
