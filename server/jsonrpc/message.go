package jsonrpc

import (
	"bytes"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	version = "2.0"
	// maxID is far above any real id, and bounds what a waiting answer holds.
	maxID = 1024
)

// The standard's error codes.
const (
	InvalidRequest = -32600
	MethodNotFound = -32601
	InternalError  = -32603
)

// Lenient reads what peers really send: sliced JavaScript strings may hold half a surrogate pair.
var Lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Error is the error with which the peer answered.
type Error struct {
	Code    int            `json:"code"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data,omitzero"`
}

func (e *Error) Error() string { return e.Message }

// Message is a request, a notification or an answer. Its values point into what was parsed.
type Message struct {
	// ID is empty for a notification, and Method for an answer.
	ID     jsontext.Value
	Method string
	Params jsontext.Value

	result, failure jsontext.Value
	// twoResults fails an answer, since an Inspector has been shown parts of both.
	twoResults bool
}

// Inspector is shown each member of a result that is an object, so that it need not be scanned again.
// The member, with the comma before it if there is one, is result[from:to].
type Inspector func(name []byte, value jsontext.Value, from, to int)

type scanner struct {
	source  bytes.Buffer
	decoder jsontext.Decoder
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// Parse checks and splits a message in one pass, and reports whether it is one. inspect may be nil.
func Parse(text []byte, inspect Inspector) (m Message, ok bool) {
	s := scanners.Get().(*scanner)
	defer func() {
		s.source = bytes.Buffer{}
		s.decoder.Reset(&s.source)
		scanners.Put(s)
	}()
	s.source = *bytes.NewBuffer(text) // which the decoder reads in place
	d := &s.decoder
	d.Reset(&s.source, Lenient)
	versioned := false
	ok = eachMember(d, text, func(name []byte) bool {
		m.twoResults = m.twoResults || (m.result != nil && string(name) == "result")
		if string(name) == "result" && inspect != nil && d.PeekKind() == '{' {
			m.result = inspectObject(d, text, inspect)
			return m.result != nil
		}
		value := next(d, text)
		switch string(name) {
		case "jsonrpc":
			versioned = string(value) == `"`+version+`"`
		case "id":
			m.ID = unlessNull(value)
		case "method":
			m.Method = string(Unquote(value))
		case "params":
			m.Params = value
		case "result":
			m.result = value
		case "error":
			m.failure = unlessNull(value)
		}
		return value != nil
	})
	return m, ok && versioned && len(bytes.TrimLeft(text[d.InputOffset():], " \t\r\n")) == 0 &&
		len(m.ID) <= maxID && (m.Method != "" || m.ID != nil || m.failure != nil)
}

// eachMember reads an object. readValue must read the value of each member, and report whether it could.
func eachMember(d *jsontext.Decoder, text []byte, readValue func(name []byte) bool) bool {
	if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
		return false
	}
	for d.PeekKind() == '"' {
		if name := next(d, text); name == nil || !readValue(Unquote(name)) {
			return false
		}
	}
	_, err := d.ReadToken()
	return err == nil
}

func inspectObject(d *jsontext.Decoder, text []byte, inspect Inspector) jsontext.Value {
	start := int(d.InputOffset())
	start += bytes.IndexByte(text[start:], '{')
	from := 1
	if !eachMember(d, text, func(name []byte) bool {
		value := next(d, text)
		to := int(d.InputOffset()) - start
		if value != nil {
			inspect(name, value, from, to)
		}
		from = to
		return value != nil
	}) {
		return nil
	}
	return text[start:d.InputOffset()]
}

// next returns the next value as a part of text, or nil.
func next(d *jsontext.Decoder, text []byte) jsontext.Value {
	value, err := d.ReadValue()
	if err != nil {
		return nil
	}
	end := int(d.InputOffset())
	return text[end-len(value) : end]
}

// Unquote returns the text of a valid JSON string, and nothing for any other value.
func Unquote(value jsontext.Value) []byte {
	if value.Kind() != '"' {
		return nil
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // what is not UTF-8 is replaced
	return text
}

func unlessNull(value jsontext.Value) jsontext.Value {
	if value.Kind() == 'n' {
		return nil
	}
	return value
}

// Outcome returns a copy of an answer's result, or its *Error.
func (m Message) Outcome() (jsontext.Value, error) {
	if m.failure != nil {
		// Whatever its shape, an error fails the call.
		var failure Error
		if json.Unmarshal(m.failure, &failure, Lenient) != nil || failure.Message == "" {
			failure.Message = string(m.failure)
		}
		return nil, &failure
	}
	if m.twoResults {
		return nil, &Error{Code: InternalError, Message: "The answer has two results."}
	}
	if len(m.result) == 0 { // JavaScript leaves out an undefined result.
		return jsontext.Value("null"), nil
	}
	return m.result.Clone(), nil
}

// Outgoing is a message to send.
type Outgoing struct {
	ID     jsontext.Value `json:"id,omitzero"`
	Method string         `json:"method,omitzero"`
	Params jsontext.Value `json:"params,omitzero"`
	Result jsontext.Value `json:"result,omitzero"`
	Error  *Error         `json:"error,omitzero"`
	// Extra holds further members of the message.
	Extra map[string]any `json:",embed"`
}

// Line encodes the message, with a newline at its end and nowhere else.
func (o Outgoing) Line() ([]byte, error) {
	line, err := json.Marshal(struct {
		Version string `json:"jsonrpc"`
		Outgoing
	}{version, o}, Lenient)
	return append(line, '\n'), err
}
