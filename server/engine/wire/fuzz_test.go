package wire

import (
	"bufio"
	"bytes"
	"testing"
)

func FuzzFramesEncodeToWhatWasRead(f *testing.F) {
	f.Add(Counter(Yielded, 7).Append(Frame{Result, "1", "name", []byte(`{}`)}.Append(nil)))
	f.Add([]byte{byte(Log), 0xff, 0xff, 0, 0, 0, 0, 0, 0})
	f.Add([]byte{byte(Log), 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, stream []byte) {
		room := func(kind Kind, size int) ([]byte, error) {
			if size > len(stream) {
				return nil, Violation("too large")
			}
			return anyRoom(kind, size)
		}
		var again []byte
		for r := bufio.NewReaderSize(bytes.NewReader(stream), BufferSize); ; {
			frame, err := Read(r, room)
			if err != nil {
				return
			}
			if again = frame.Append(again); !bytes.HasPrefix(stream, again) {
				t.Fatalf("%+v was not in the stream", frame)
			}
		}
	})
}
