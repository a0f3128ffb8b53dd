package cluster

import (
	"bytes"
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// AnyText lets plugins' text through as it is.
var AnyText = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(true))

// Topic names a kind of message, which travels as JSON.
type Topic[M any] string

// Tell is Link.Tell.
func (t Topic[M]) Tell(link Link, message M) {
	encoded, err := json.Marshal(message, AnyText)
	if err != nil {
		panic(plugin.Errorf(plugin.CodeInternal, "a message of %s cannot be encoded", t))
	}
	link.Tell(string(t), encoded)
}

// Hear is Link.Hear. It skips a message that only another version of the host can read.
func (t Topic[M]) Hear(link Link, listener func(from Node, message M)) {
	link.Hear(string(t), func(from Node, encoded jsontext.Value) {
		var message M
		if json.Unmarshal(encoded, &message, AnyText) == nil {
			listener(from, message)
		}
	})
}

// Question names a kind of question and its answer, which travel as JSON.
type Question[Q, A any] string

type asking func(context.Context, Node, string, []byte) ([]byte, error)

// Ask is Link.Ask.
func (q Question[Q, A]) Ask(ctx context.Context, link Link, node Node, question Q) (A, error) {
	return q.ask(ctx, link.Ask, node, question)
}

// AskDirectly is Link.AskDirectly.
func (q Question[Q, A]) AskDirectly(ctx context.Context, link Link, node Node, question Q) (A, error) {
	return q.ask(ctx, link.AskDirectly, node, question)
}

func (q Question[Q, A]) ask(ctx context.Context, ask asking, node Node, question Q) (answer A, err error) {
	encoded, err := encode(&question)
	if err == nil {
		encoded, err = ask(ctx, node, string(q), encoded)
	}
	if err == nil {
		err = decode(encoded, &answer)
	}
	return answer, err
}

// Answer is Link.Answer.
func (q Question[Q, A]) Answer(link Link, answer func(context.Context, Q) (A, error)) {
	link.Answer(string(q), func(ctx context.Context, encoded []byte) ([]byte, error) {
		var question Q
		if err := decode(encoded, &question); err != nil {
			return nil, err
		}
		answered, err := answer(ctx, question)
		if err != nil {
			return nil, err
		}
		return encode(&answered)
	})
}

// Laden is a question or answer with bytes that travel as they are, on the line after its JSON. The JSON leaves them out.
type Laden interface{ Cargo() *[]byte }

var lineBreak = []byte{'\n'}

func encode(message any) ([]byte, error) {
	encoded, err := json.Marshal(message, AnyText)
	if laden, ok := message.(Laden); ok {
		encoded = slices.Concat(encoded, lineBreak, *laden.Cargo())
	}
	return encoded, err
}

func decode(encoded []byte, message any) error {
	encoded, cargo, _ := bytes.Cut(encoded, lineBreak)
	if laden, ok := message.(Laden); ok && len(cargo) > 0 {
		*laden.Cargo() = cargo
	}
	return json.Unmarshal(encoded, message, AnyText)
}
