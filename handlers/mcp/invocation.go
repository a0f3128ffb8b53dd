package mcp

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"plughost/domain/call"
	"plughost/domain/plugin"
	"plughost/handlers/edge"
)

// invocation is one use of a tool.
type invocation struct {
	from client
	name string
	*arguments
	hold time.Duration
	// exchange is nil for a request that has no stream.
	exchange *exchange
}

var errArguments = plugin.Errorf(plugin.CodeInvalidRequest, "arguments must be a JSON object.")

// use runs a tool, and appends the envelope of its success or failure.
func (h *Handler) use(ctx context.Context, t *tool, in invocation, envelope []byte) answer {
	if !t.raw && !call.Absent(in.raw) && edge.Decode(in.raw, &in.input) != nil {
		return h.fail(ctx, t, in.from, errArguments, envelope)
	}
	result, err := t.run(h, ctx, in, envelope)
	if err != nil {
		return h.fail(ctx, t, in.from, err, envelope)
	}
	return result
}

func (h *Handler) fail(ctx context.Context, t *tool, from client, err error, envelope []byte) answer {
	if t.describe != nil {
		return answer{envelope: append(envelope, encode(t.describe(ctx, h.edge.Log, err))...), failed: true}
	}
	failure := edge.Describe(ctx, h.edge.Log, err)
	switch {
	case failure.Result != nil:
		return answer{whole: failure.Result}
	case failure.RPC != nil && h.endpoint == single:
		// Elsewhere the client would take it for the host's, and the model would not hear of it.
		return answer{fault: faultOf(failure, from.stateless)}
	}
	return answer{envelope: append(envelope, encode(failure)...), failed: true, cardURL: cardURL(failure)}
}

func cardURL(failure *edge.Failure) string { return cmp.Or(failure.SetupURL, failure.ApprovalURL) }

func appendJSON(envelope []byte, value any, err error) (answer, error) {
	if err != nil {
		return answer{}, err
	}
	buffer := bytes.NewBuffer(envelope)
	err = edge.Encode(buffer, value)
	return answer{envelope: buffer.Bytes()}, err
}

// decode reads the arguments that ghost_call does not have, and that the lean route therefore left raw.
func (in invocation) decode(into any) error {
	var arguments bytes.Buffer
	if err := edge.Encode(&arguments, in.input.Other); err != nil {
		return err
	}
	return edge.Decode(arguments.Bytes(), into)
}

func (in invocation) complete(request call.Request) call.Request {
	request.Caller, request.Hold = in.from.caller, in.hold
	if x := in.exchange; x != nil {
		request.Client, request.Progress = x, x.progress
		if v := x.invitation; v != nil && !request.Unattended {
			request.Invite, request.Gone = v.invite, v.gone
		}
	}
	return request
}
