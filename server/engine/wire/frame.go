// Package wire is the protocol between the host and a JavaScript worker. Both ends come from the
// same binary, so it has no versions. ../node/bootstrap.js speaks it too.
package wire

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
)

// Kind says what a frame means, and what its fields hold.
type Kind byte

// Frames from the host.
const (
	Identify     Kind = iota + 1 // ID: plugin, Name: facade, Body: JSON manifest, if the facade hands it out
	Load                         // Name: file, Body: script to run
	Check                        // Name: file, Body: script to parse
	Call                         // ID: call, Name: tool, Body: JSON arguments
	Reply                        // ID: request, Body: JSON
	Refusal                      // ID: request, Name: code, Body: message
	Message                      // Name: topic, Body: JSON
	Wake                         // the time asked for by Sleep has come
	Module                       // ID: kind, Name: file, Body: source that Main may need
	Main                         // ID: kind, on Node; Name: file of the module to run
	Invoke                       // ID: call, Name: method, Body: JSON arguments
	LoadBytecode                 // Name: file, Body: what Check made of the script to run
)

// Frames from the worker.
const (
	Loaded   Kind = iota + 64 // the script has run, or passed Check; Body: after Check, its bytecode or nothing
	Result                    // ID: call, Body: JSON
	Failure                   // ID: call, Name: code, Body: message
	Progress                  // ID: call
	Request                   // ID: request, Name: capability, Body: JSON parameters
	Log                       // Name: level, Body: text
	Sleep                     // Body: nanoseconds until the script's next timer
	Yielded                   // Body: how many frames the worker has finished with
	Fatal                     // Body: why the worker is about to end
)

// headerSize covers the kind (1 byte) and the lengths of ID (2), Name (2) and Body (4).
const headerSize = 9

// Frame is one message. Its routing fields stand apart from Body so that neither end parses a
// payload to learn where it goes.
type Frame struct {
	Kind Kind
	ID   string
	Name string
	Body []byte
}

// MayBeModule is the ID of a Check whose file need not be a classic script.
const MayBeModule = "module"

// Append adds the frame's encoding to buf, with ID and Name cut to MaxLabel.
func (f Frame) Append(buf []byte) []byte {
	id, name := f.ID[:min(len(f.ID), MaxLabel)], f.Name[:min(len(f.Name), MaxLabel)]
	buf = append(buf, byte(f.Kind))
	buf = binary.LittleEndian.AppendUint16(buf, uint16(len(id)))
	buf = binary.LittleEndian.AppendUint16(buf, uint16(len(name)))
	buf = binary.LittleEndian.AppendUint32(buf, uint32(len(f.Body)))
	return append(append(append(buf, id...), name...), f.Body...)
}

// Counter returns a frame whose body is n.
func Counter(kind Kind, n uint64) Frame {
	return Frame{Kind: kind, Body: binary.LittleEndian.AppendUint64(nil, n)}
}

// Count reads the body of a frame made by Counter.
func (f Frame) Count() (uint64, error) {
	if len(f.Body) != 8 {
		return 0, Violation("a malformed counter")
	}
	return binary.LittleEndian.Uint64(f.Body), nil
}

// Violation is something that a sound peer never sends.
type Violation string

func (v Violation) Error() string { return string(v) }

// Read returns the next frame. Before it reads a body, it asks room for a slice of that length;
// room refuses the frame by returning an error.
func Read(r *bufio.Reader, room func(Kind, int) ([]byte, error)) (Frame, error) {
	header, err := r.Peek(headerSize)
	if err != nil {
		return Frame{}, err
	}
	kind := Kind(header[0])
	idSize := int(binary.LittleEndian.Uint16(header[1:]))
	nameSize := int(binary.LittleEndian.Uint16(header[3:]))
	bodySize := int(binary.LittleEndian.Uint32(header[5:]))
	if idSize > MaxLabel || nameSize > MaxLabel {
		return Frame{}, Violation(fmt.Sprintf("a label of over %d bytes", MaxLabel))
	}
	body, err := room(kind, bodySize)
	if err != nil {
		return Frame{}, err
	}
	head, err := r.Peek(headerSize + idSize + nameSize)
	if err != nil {
		return Frame{}, err
	}
	labels := string(head[headerSize:])
	_, _ = r.Discard(len(head)) // cannot fail after Peek
	if _, err := io.ReadFull(r, body); err != nil {
		return Frame{}, err
	}
	return Frame{Kind: kind, ID: labels[:idSize], Name: labels[idSize:], Body: body}, nil
}
