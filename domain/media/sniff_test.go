package media

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/gabriel-vasile/mimetype"
)

func TestTheDetectorKnowsEveryAcceptedType(t *testing.T) {
	for _, mediaType := range accepted {
		if kind := mimetype.Lookup(mediaType); kind == nil || kind.Extension() == "" {
			t.Errorf("%s is unknown, or has no extension", mediaType)
		}
	}
}

func TestTheBytesDecideTheType(t *testing.T) {
	for content, want := range map[string]string{
		"\x89PNG\r\n\x1a\n": ".png", "\x89PNG\r\n\x1a\n" + strings.Repeat("\x00", 29) + "acTL": ".png", "\xff\xd8\xff\xe0": ".jpg",
		"RIFF\x00\x00\x00\x00WAVEfmt ": ".wav", "\x00\x00\x00\x18ftypmp42\x00\x00\x00\x00mp42isom": ".mp4",
		"": "", "plain text": "", "%PDF-1.7": "", `<svg xmlns="http://www.w3.org/2000/svg"/>`: "",
	} {
		if blob, _, err := Sniff(strings.NewReader(content), "image/png"); blob.Ext != want || (err == nil) != (want != "") {
			t.Errorf("%q is %q (%v), want %q", content, blob.Ext, err, want)
		}
	}
}

func TestLimitFailsOnlyPastItsSize(t *testing.T) {
	tooLarge := errors.New("too large")
	for size, want := range map[int64]error{3: nil, 2: tooLarge} {
		if _, err := io.ReadAll(Limit(strings.NewReader("123"), size, tooLarge)); !errors.Is(err, want) {
			t.Errorf("a limit of %d gave %v", size, err)
		}
	}
}
