package mcp

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/handlers/edge"
)

// usualHold is the longest wait that every common client survives; most give up at 60 s.
const usualHold = 45 * time.Second

// holdFor returns how long a client is held for the user; zero is as long as the card stays.
func (h *Handler) holdFor(patient bool) time.Duration {
	if patient {
		return h.hold
	}
	return cmp.Or(h.hold, usualHold)
}

// call is the lean route.
func (h *Handler) call(w http.ResponseWriter, r *http.Request, from client, t *tool, m *message) {
	ctx, finish := from.track(r.Context(), m.ID)
	defer finish()
	meta := &m.Params.Meta
	reply := newReply(w, meta.ProgressToken)
	defer reply.close()
	patient := isID(meta.ProgressToken) && (waitsLong(meta.Client.Name) || (from.session != nil && from.session.patient))

	scratch := edge.Buffer()
	defer edge.Recycle(scratch)
	invocation := invocation{caller: from.caller, name: m.Params.Name, arguments: &m.Params.Arguments, hold: h.holdFor(patient), progress: reply.progress}
	result := h.use(ctx, t, invocation, scratch.AvailableBuffer())
	// Grown afterwards, so that the pool's buffers come to fit the traffic.
	defer scratch.Grow(len(result.envelope))

	frame := edge.Buffer()
	defer edge.Recycle(frame)
	frame.Grow(len(result.envelope) + len(result.envelope)/4 + len(m.ID) + 256)
	reply.send(appendResult(frame.AvailableBuffer(), m.ID, result, meta.Version == statelessRevision))
}

// appendResult appends the response whose first block is the envelope.
func appendResult(frame []byte, id jsontext.Value, result answer, typed bool) []byte {
	frame = append(frame, `{"jsonrpc":"2.0","id":`...)
	frame = append(frame, id...)
	frame = append(frame, `,"result":{"content":[{"type":"text","text":`...)
	// An error only reports invalid UTF-8, which is replaced.
	frame, _ = jsontext.AppendQuote(frame, result.envelope)
	if image := result.image; image != nil {
		frame = append(frame, `},{"type":"image","mimeType":`...)
		frame, _ = jsontext.AppendQuote(frame, image.MIMEType)
		frame = append(frame, `,"data":"`...)
		frame = append(base64.StdEncoding.AppendEncode(frame, image.Data), '"')
	}
	frame = append(frame, `}]`...)
	if result.failed {
		frame = append(frame, `,"isError":true`...)
	}
	if typed {
		frame = append(frame, `,"resultType":"complete"`...)
	}
	return append(frame, `}}`...)
}
