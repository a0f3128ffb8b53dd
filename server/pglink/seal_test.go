package pglink

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestABatchOfAnySizeFitsNotificationsAndOpensOnlyAsSealed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 1, 9).Draw(t, "bytes"), rapid.IntRange(1, 5000).Draw(t, "times"))
		own := sealer{[]byte("one secret")}
		payloads, err := own.seal("abcdefghijkl", []envelope{{Kind: kindTell, Body: body}})
		if err != nil {
			t.Fatal(err)
		}
		var joined []byte
		for i, payload := range payloads {
			mark := markMore
			if i == len(payloads)-1 {
				mark = markLast
			}
			fragment, marked := strings.CutPrefix(payload, "abcdefghijkl "+mark)
			if !marked || len(payload) >= 8000 {
				t.Fatalf("payload %d has %d bytes, and begins %.20q", i, len(payload), payload)
			}
			joined = append(joined, fragment...)
		}
		if batch, err := own.open("abcdefghijkl", joined); err != nil || !bytes.Equal(batch[0].Body, body) {
			t.Fatalf("it came back changed: %v", err)
		}
		_, asAnother := own.open("another", joined)
		_, withAnother := sealer{[]byte("another secret")}.open("abcdefghijkl", joined)
		if asAnother == nil || withAnother == nil {
			t.Fatalf("as another node's: %v; with another secret: %v", asAnother, withAnother)
		}
	})
}
