package jsonrpc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
)

// readSize is what a pipe holds, so one read can empty it.
const readSize = 64 << 10

// Lines yields each line of r that is not blank, until r ends. Of a line longer than limit it yields
// that many bytes and false at once, and skips the rest. A line is valid until the next is asked for.
func Lines(r io.Reader, limit int) iter.Seq2[[]byte, bool] {
	return func(yield func(line []byte, whole bool) bool) {
		reader := bufio.NewReaderSize(r, readSize)
		for {
			line, err := reader.ReadSlice('\n')
			if errors.Is(err, bufio.ErrBufferFull) {
				line = bytes.Clone(line)
			}
			for errors.Is(err, bufio.ErrBufferFull) && len(line) <= limit {
				var more []byte
				more, err = reader.ReadSlice('\n')
				line = append(line, more...)
			}
			line = bytes.TrimSuffix(line, []byte("\n"))
			whole := len(line) <= limit
			line = bytes.TrimSuffix(line[:min(len(line), limit)], []byte("\r"))
			if (!whole || len(bytes.TrimSpace(line)) > 0) && !yield(line, whole) {
				return
			}
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = reader.ReadSlice('\n')
			}
			if err != nil {
				return
			}
		}
	}
}
