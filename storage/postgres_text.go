package storage

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"
)

// escapeMark, a noncharacter, is followed by the hexadecimal of one byte. PostgreSQL's text holds neither NUL nor
// invalid UTF-8, which a path or a plugin's text may; replacing them would make two paths one.
const escapeMark = "\uFDD0"

func escapeText(text string) string {
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 && !strings.Contains(text, escapeMark) {
		return text
	}
	var escaped []byte
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == 0 || (r == utf8.RuneError && size == 1) || strings.HasPrefix(text, escapeMark) {
			escaped, size = hex.AppendEncode(append(escaped, escapeMark...), []byte{text[0]}), 1
		} else {
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	return string(escaped)
}

func unescapeText(text string) string {
	if !strings.Contains(text, escapeMark) {
		return text
	}
	parts := strings.Split(text, escapeMark)
	plain := []byte(parts[0])
	for _, part := range parts[1:] {
		digits := min(2, len(part))
		plain, _ = hex.AppendDecode(plain, []byte(part[:digits])) // only escapeText writes a mark
		plain = append(plain, part[digits:]...)
	}
	return string(plain)
}

// rebind turns SQLite's placeholders, ? and ?N, into PostgreSQL's. It leaves quoted text and comments alone.
func rebind(query string) string {
	var bound strings.Builder
	highest := 0
	for {
		at := strings.IndexAny(query, `?'"-`)
		if at < 0 {
			return bound.String() + query
		}
		bound.WriteString(query[:at])
		mark, rest := query[at:at+1], query[at+1:]
		if mark == "?" {
			query = strings.TrimLeft(rest, "0123456789")
			number, err := strconv.Atoi(rest[:len(rest)-len(query)])
			if err != nil {
				number = highest + 1
			}
			highest = max(highest, number)
			bound.WriteString("$" + strconv.Itoa(number))
			continue
		}
		skipped := 0
		if mark != "-" {
			skipped = strings.Index(rest, mark) + 1
		} else if strings.HasPrefix(rest, "-") {
			skipped = strings.Index(rest, "\n") + 1
		}
		bound.WriteString(mark + rest[:skipped])
		query = rest[skipped:]
	}
}
