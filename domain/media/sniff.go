package media

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"plughost/domain/plugin"
)

// sniffLength is as much as the detector looks at.
const sniffLength = 4096

// accepted are binary formats in which a browser runs no script. SVG can hold one, so it is not among them.
var accepted = []string{
	"image/png", "image/jpeg", "image/gif", "image/webp", "image/avif", "image/heic", "image/heif", "image/bmp", "image/tiff",
	"video/mp4", "video/quicktime", "video/webm", "video/x-matroska", "video/x-m4v", "video/x-msvideo", "video/ogg",
	"audio/mpeg", "audio/wav", "audio/mp4", "audio/x-m4a", "audio/aac", "audio/ogg", "audio/flac", "audio/aiff",
}

// Sniff tells the type of content from its first bytes, and refuses what is not media. whole reads content from its start.
func Sniff(content io.Reader, declaredType string) (blob Blob, whole io.Reader, err error) {
	head, err := io.ReadAll(io.LimitReader(content, sniffLength))
	if err != nil {
		return Blob{}, nil, err
	}
	detected := mimetype.Detect(head)
	// A variant, such as an animated PNG, goes as the format that it extends.
	for kind := detected; kind != nil; kind = kind.Parent() {
		if i := slices.IndexFunc(accepted, kind.Is); i >= 0 {
			return Blob{Ext: kind.Extension(), MediaType: accepted[i]}, io.MultiReader(bytes.NewReader(head), content), nil
		}
	}
	// Without its parameters, which are quoted from the content.
	actual, _, _ := strings.Cut(detected.String(), ";")
	if declaredType != "" && !detected.Is(declaredType) {
		actual += fmt.Sprintf(" (declared as %.80q)", declaredType)
	}
	return Blob{}, nil, plugin.Errorf(plugin.CodeUnsupported, "The content is %s, not a supported image, video or sound.", actual)
}

// Limit reads r, and fails with tooLarge where it goes on past size bytes.
func Limit(r io.Reader, size int64, tooLarge error) io.Reader { return &limited{r, size, tooLarge} }

type limited struct {
	io.Reader
	left     int64
	tooLarge error
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if l.left -= int64(n); l.left < 0 {
		return 0, l.tooLarge
	}
	return n, err
}
