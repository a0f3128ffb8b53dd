package jsonquote

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

// texts put every kind of byte at every place in a word.
var texts = rapid.Custom(func(t *rapid.T) []byte {
	pieces := rapid.OneOf(rapid.StringMatching(`[ !#a\[\]]{1,9}`), rapid.SampledFrom([]string{`"`, `\`, "\n", "\x00", "\x1f", "\x7f", "¢", "\u2028", "插", "😀"}))
	text := []byte(strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""))
	return text[:len(text)-rapid.IntRange(0, min(1, len(text))).Draw(t, "bytes cut off")]
})

func TestQuotingIsTheLibrarys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		want, _ := jsontext.AppendQuote([]byte("before"), text)
		if got := Append([]byte("before"), text); !bytes.Equal(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}

		var latin1 []rune
		for _, c := range text {
			latin1 = append(latin1, rune(c))
		}
		want, _ = jsontext.AppendQuote(nil, string(latin1))
		if got := append(AppendLatin1([]byte{'"'}, text), '"'); !bytes.Equal(got, want) {
			t.Fatalf("as Latin-1: got %s, want %s", got, want)
		}
	})
}
