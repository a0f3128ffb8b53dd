package cluster

import (
	"context"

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

type asking func(context.Context, Node, string, jsontext.Value) (jsontext.Value, error)

// Ask is Link.Ask.
func (q Question[Q, A]) Ask(ctx context.Context, link Link, node Node, question Q) (A, error) {
	return q.ask(ctx, link.Ask, node, question)
}

// AskDirectly is Link.AskDirectly.
func (q Question[Q, A]) AskDirectly(ctx context.Context, link Link, node Node, question Q) (A, error) {
	return q.ask(ctx, link.AskDirectly, node, question)
}

func (q Question[Q, A]) ask(ctx context.Context, ask asking, node Node, question Q) (answer A, err error) {
	encoded, err := json.Marshal(question, AnyText)
	if err == nil {
		encoded, err = ask(ctx, node, string(q), encoded)
	}
	if err == nil {
		err = json.Unmarshal(encoded, &answer, AnyText)
	}
	return answer, err
}

// Answer is Link.Answer.
func (q Question[Q, A]) Answer(link Link, answer func(context.Context, Q) (A, error)) {
	link.Answer(string(q), func(ctx context.Context, encoded jsontext.Value) (jsontext.Value, error) {
		var question Q
		if err := json.Unmarshal(encoded, &question, AnyText); err != nil {
			return nil, err
		}
		answered, err := answer(ctx, question)
		if err != nil {
			return nil, err
		}
		return json.Marshal(answered, AnyText)
	})
}
