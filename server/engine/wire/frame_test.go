package wire

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"io"
	"reflect"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func anyRoom(_ Kind, size int) ([]byte, error) { return make([]byte, size), nil }

func TestAStreamCutAnywhereGivesItsWholeFramesAndNoMore(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	label := rapid.StringN(0, -1, MaxLabel)
	frame := rapid.Custom(func(t *rapid.T) Frame {
		body := bytes.Repeat(rapid.SliceOf(rapid.Byte()).Draw(t, "piece"), rapid.IntRange(1, 5000).Draw(t, "times"))
		return Frame{Kind(rapid.Byte().Draw(t, "kind")), label.Draw(t, "id"), label.Draw(t, "name"), body}
	})
	rapid.Check(t, func(t *rapid.T) {
		frames := rapid.SliceOfN(frame, 1, 8).Draw(t, "frames")
		var stream []byte
		var ends []int
		for _, f := range frames {
			stream = f.Append(stream)
			ends = append(ends, len(stream))
		}
		cut := len(stream) - rapid.IntRange(0, len(stream)).Draw(t, "lost")
		r := bufio.NewReaderSize(iotest.HalfReader(bytes.NewReader(stream[:cut])), BufferSize)
		for i, want := range frames {
			got, err := Read(r, anyRoom)
			if ends[i] > cut {
				if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
					t.Fatalf("frame %d was cut, and gave %v", i, err)
				}
				return
			}
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("frame %d differs: %v", i, err)
			}
		}
	})
}
