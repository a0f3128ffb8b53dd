package pglink

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

type answerer func(ctx context.Context, question []byte) ([]byte, error)

// reply is an answer as it travels.
type reply struct {
	Body  []byte `json:"body,omitzero"`
	Fault *fault `json:"fault,omitzero"`
}

// fault is a plugin.Error, with the fields that its JSON leaves out.
type fault struct {
	Error       []byte `json:"error"`
	FromPlugin  bool   `json:"fromPlugin,omitzero"`
	NotExecuted bool   `json:"notExecuted,omitzero"`
}

func (r reply) result() ([]byte, error) {
	if r.Fault == nil {
		return r.Body, nil
	}
	coded := &plugin.Error{FromPlugin: r.Fault.FromPlugin, NotExecuted: r.Fault.NotExecuted}
	if err := json.Unmarshal(r.Fault.Error, coded, cluster.AnyText); err != nil {
		return nil, err
	}
	return nil, coded
}

// Answer implements cluster.Link.
func (l *Link) Answer(topic string, answer func(context.Context, []byte) ([]byte, error)) {
	l.answerers[topic] = answer
}

func (l *Link) replyTo(ctx context.Context, topic string, question []byte) reply {
	body, err := plugin.Contained(func() ([]byte, error) {
		answer := l.answerers[topic]
		if answer == nil {
			return nil, plugin.Errorf(plugin.CodeUnsupported, "The node that holds this runs another version of the host.")
		}
		return answer(ctx, question)
	})
	if err == nil {
		return reply{Body: body}
	}
	coded, isCoded := errors.AsType[*plugin.Error](err)
	switch {
	case isCoded:
	case ctx.Err() != nil:
		coded = cluster.ErrGone
	default:
		l.options.Log.ErrorContext(ctx, "another node's request failed", "topic", topic, "error", err)
		coded = plugin.ErrInternal(ctx)
	}
	// What cannot be encoded fails to decode at the other end.
	encoded, _ := json.Marshal(coded, cluster.AnyText)
	return reply{Fault: &fault{Error: encoded, FromPlugin: coded.FromPlugin, NotExecuted: coded.NotExecuted}}
}

func (s *session) answer(asker *peer, question envelope) {
	r := s.link.replyTo(asker.ctx, question.Topic, question.Body)
	s.sendTo(asker, envelope{Kind: kindAnswer, ID: question.ID, Body: r.Body, Fault: r.Fault})
}

// Ask implements cluster.Link.
func (l *Link) Ask(ctx context.Context, node cluster.Node, topic string, question []byte) ([]byte, error) {
	if node == l.Self() {
		return l.replyTo(ctx, topic, question).result()
	}
	s, p := l.peer(node)
	if p == nil {
		return nil, cluster.ErrGone
	}
	answered := make(chan reply, 1)
	s.mu.Lock()
	s.lastID++
	id := s.lastID
	s.asking[id] = answered
	s.post(envelope{Kind: kindQuestion, To: node, ID: id, Topic: topic, Body: question})
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.asking, id)
	}()
	select {
	case r := <-answered:
		return r.result()
	case <-p.ctx.Done():
		return nil, cluster.ErrGone
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
