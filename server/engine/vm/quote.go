package vm

import (
	"encoding/binary"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// The engine's strings are Latin-1 or UTF-16 and may hold lone surrogates, which no Go library quotes.

var shortEscapes = [utf8.RuneSelf]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

func isVerbatim(c byte) bool { return ' ' <= c && c < utf8.RuneSelf && c != '"' && c != '\\' }

// verbatimPrefix counts the leading bytes that are ASCII and need no escape in JSON, eight at a time.
func verbatimPrefix(text []byte) (n int) {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; n+8 <= len(text); n += 8 {
		word := binary.LittleEndian.Uint64(text[n:])
		// A subtraction sets a byte's high bit if the byte was less than what is taken from it.
		if (word|(word-ones*' ')|((word^ones*'"')-ones)|((word^ones*'\\')-ones))&highBits != 0 {
			break
		}
	}
	for n < len(text) && isVerbatim(text[n]) {
		n++
	}
	return n
}

func appendLatin1(out, text []byte) []byte {
	out = slices.Grow(out, len(text))
	for {
		n := verbatimPrefix(text)
		out = append(out, text[:n]...)
		if n == len(text) {
			return out
		}
		out, text = appendSpecial(out, rune(text[n])), text[n+1:]
	}
}

func appendUTF16(out []byte, text []uint16) []byte {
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
