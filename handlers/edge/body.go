package edge

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

const (
	// MaxCallBytes bounds a call: its arguments must fit a script's heap several times over.
	MaxCallBytes = 16 << 20
	// maxPooled keeps one huge message from pinning its memory.
	maxPooled = 1 << 20
)

// ContentTypeJSON is a header value that is shared, and so never edited.
var ContentTypeJSON = []string{"application/json"}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Buffer returns an empty buffer for Recycle.
func Buffer() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

// Recycle takes back a buffer whose bytes nothing refers to.
func Recycle(buffer *bytes.Buffer) {
	if buffer.Cap() <= maxPooled {
		buffer.Reset()
		buffers.Put(buffer)
	}
}

func errTooLarge(limit int64) *plugin.Error {
	return plugin.Errorf(plugin.CodeTooLarge, "The request is larger than the limit of %d KiB.", limit>>10)
}

// limitBody refuses a body that announces more than limit bytes, and cuts off one that turns out to.
func limitBody(w http.ResponseWriter, r *http.Request, limit int64) error {
	if r.ContentLength > limit {
		return errTooLarge(limit)
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	return nil
}

// bodyFault words an error from reading a body, which is never the host's own.
func bodyFault(err error) *plugin.Error {
	if tooLarge, is := errors.AsType[*http.MaxBytesError](err); is {
		return errTooLarge(tooLarge.Limit)
	}
	if refusal, is := errors.AsType[*plugin.Error](err); is {
		return refusal
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return plugin.Errorf(plugin.CodeInvalidRequest, "The request's body took too long to arrive.")
	}
	return plugin.Errorf(plugin.CodeInvalidRequest, "The request's body was cut off.")
}

// Upload returns a body of at most limit bytes, to be copied elsewhere. Its errors are told apart from the destination's.
func Upload(w http.ResponseWriter, r *http.Request, limit int64) (io.Reader, error) {
	err := limitBody(w, r, limit)
	return upload{r.Body}, err
}

type upload struct{ body io.Reader }

func (u upload) Read(p []byte) (int, error) {
	n, err := u.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = bodyFault(err)
	}
	return n, err
}

// ReadText reads a UTF-8 body, without its byte order mark, into a buffer for Recycle.
func ReadText(w http.ResponseWriter, r *http.Request, limit int64) (*bytes.Buffer, error) {
	if err := limitBody(w, r, limit); err != nil {
		return nil, err
	}
	body := Buffer()
	if r.ContentLength > maxPooled {
		// Announcing a large body costs the host nothing until it begins to arrive. An error here comes again below.
		_, _ = io.CopyN(body, r.Body, 1)
	}
	body.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
	if _, err := body.ReadFrom(r.Body); err != nil {
		return nil, bodyFault(err)
	}
	if !utf8.Valid(body.Bytes()) {
		return nil, plugin.Errorf(plugin.CodeInvalidRequest, "The request's body is not UTF-8.")
	}
	body.Next(body.Len() - len(bytes.TrimPrefix(body.Bytes(), []byte("\uFEFF"))))
	return body, nil
}

// halfPairs admits an escaped half of a surrogate pair, which JavaScript makes by slicing a string.
var halfPairs = jsontext.AllowInvalidUTF8(true)

// Decode reads JSON that ReadText gave. Its errors say where the fault is, and quote no value.
func Decode(body []byte, into any) error {
	err := json.Unmarshal(body, into, halfPairs)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return plugin.Errorf(plugin.CodeInvalidRequest, "The key at %.200s appears twice.", syntax.JSONPointer)
		}
		return plugin.Errorf(plugin.CodeInvalidRequest, "The body is not valid JSON, or is nested more than 10,000 deep (at byte %d).", syntax.ByteOffset)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && semantic.JSONPointer != "" {
		return plugin.Errorf(plugin.CodeInvalidRequest, "The value at %.200s has the wrong type.", semantic.JSONPointer)
	}
	return plugin.Errorf(plugin.CodeInvalidRequest, "The body must be a JSON object.")
}

// Encode writes a value as every body is written.
func Encode(into *bytes.Buffer, value any) error { return json.MarshalWrite(into, value, halfPairs) }

// JSON answers with a value.
func (e *Edge) JSON(w http.ResponseWriter, status int, value any) {
	body := Buffer()
	defer Recycle(body)
	if err := Encode(body, value); err != nil {
		e.Fail(w, err)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	WriteJSON(w, status, body.Bytes())
}

// WriteJSON answers with JSON that is already encoded.
func WriteJSON(w http.ResponseWriter, status int, body []byte) {
	header := w.Header()
	header["Content-Type"] = ContentTypeJSON
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	w.WriteHeader(status)
	_, _ = w.Write(body)
}
