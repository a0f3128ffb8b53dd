package cluster

import (
	"bytes"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

type crate struct {
	Label    string
	Indented jsontext.Value
	Content  []byte `json:"-"`
}

func (c *crate) Cargo() *[]byte { return &c.Content }

func TestCargoArrivesByteForByteWhateverLineBreaksTheMessageHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("\n\r\"\\{} a\x00中")))
		sent := crate{text.Draw(t, "label"), jsontext.Value("{\n\t\"a\": 1\n}\n"), []byte(text.Draw(t, "content"))}
		encoded, err := encode(&sent)
		if err != nil {
			t.Fatal(err)
		}
		var got crate
		if err := decode(encoded, &got); err != nil || got.Label != sent.Label || string(got.Indented) != `{"a":1}` || !bytes.Equal(got.Content, sent.Content) {
			t.Fatalf("%q arrived as %q: %v", sent, got, err)
		}
	})
}
