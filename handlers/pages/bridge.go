package pages

import (
	"bytes"
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/handlers/edge"
)

const (
	bridgePath = hostPrefix + "bridge"
	// maxInvocation leaves room for the 20 MB of notes that a real editor saves in one call. The injected script knows it too.
	maxInvocation = 24 << 20
	// A page with this much unanswered is not read until some of it is. A call counts as at least minWeight, so 128 can wait.
	maxUnanswered = 32 << 20
	minWeight     = 256 << 10
	// headStart is how long a call holds up the next one. Calls overlap, yet a later save must not overtake an earlier one.
	headStart = 20 * time.Millisecond
	// lastCallsGrace lets what a page sent as it closed run to its end.
	lastCallsGrace = 5 * time.Second
)

// invocation is one pluginBridge.invoke. It says nothing of who is asking: the lease does.
type invocation struct {
	ID      int64          `json:"id"`
	Channel string         `json:"channel"`
	Payload jsontext.Value `json:"payload"`
}

type answer struct {
	ID    int64          `json:"id"`
	Value jsontext.Value `json:"value,omitzero"`
	Error *plugin.Error  `json:"error,omitzero"`
}

// serveBridge answers one page's pluginBridge until either end closes the socket, or its capability ends.
func (s *Sites) serveBridge(w http.ResponseWriter, v visit) {
	s.serveSocket(w, v, maxInvocation, func(conn *websocket.Conn, _ *listener) {
		ctx, cancel := context.WithCancel(v.lease.life)
		defer cancel()
		var running sync.WaitGroup
		s.readInvocations(ctx, conn, v, &running)
		_ = conn.CloseNow()
		defer time.AfterFunc(lastCallsGrace, cancel).Stop()
		running.Wait()
	})
}

func (s *Sites) readInvocations(ctx context.Context, conn *websocket.Conn, v visit, running *sync.WaitGroup) {
	pace, unanswered := rate.NewLimiter(messagesPerSecond, messagesPerSecond), semaphore.NewWeighted(maxUnanswered)
	for pace.Wait(ctx) == nil {
		_, message, err := conn.Read(ctx)
		if err != nil {
			return
		}
		call := invocation{Payload: jsontext.Value("{}")}
		if edge.Decode(message, &call) != nil {
			_ = conn.Close(websocket.StatusUnsupportedData, "a message is a JSON object with an id, a channel and a payload")
			return
		}
		weight := int64(max(len(message), minWeight))
		if unanswered.Acquire(ctx, weight) != nil {
			return
		}
		// Not in the goroutine, so that calls which wait for a process to start keep their order too.
		instance, err := s.instanceFor(ctx, v.lease)
		ran := make(chan struct{})
		running.Go(func() {
			defer unanswered.Release(weight)
			var value jsontext.Value
			if err == nil {
				value, err = plugin.Contained(func() (jsontext.Value, error) { return dispatch(ctx, instance, call) })
				instance.Release()
			}
			close(ran)
			s.answer(ctx, conn, call.ID, value, err)
		})
		select {
		case <-ran:
		case <-time.After(headStart):
		}
	}
}

// instanceFor returns the process behind a lease's pages. The caller must Release it.
func (s *Sites) instanceFor(ctx context.Context, l *lease) (*registry.Instance, error) {
	// The socket was opened while the node was current, and its token may have been revoked since.
	if err := s.edge.Authority.OutlastOutage(ctx); err != nil {
		return nil, err
	}
	if err := s.endIfMoved(l); err != nil {
		return nil, err
	}
	instance, err := s.endpoints.Instances.WakeIn(ctx, l.token.User, l.pluginID, l.workspace)
	if err != nil {
		return nil, err
	}
	// A replacement that has just taken the id must not hear what was meant for its predecessor.
	if p, _ := s.pageOf(l); p == nil {
		instance.Release()
		return nil, errExpired
	}
	return instance, nil
}

func (s *Sites) answer(ctx context.Context, conn *websocket.Conn, id int64, value jsontext.Value, err error) {
	reply := answer{ID: id, Value: value}
	if err != nil {
		failure := edge.Describe(ctx, s.edge.Log, err)
		reply = answer{ID: id, Error: &plugin.Error{Code: failure.Code, Message: failure.Message}}
	}
	var text bytes.Buffer
	if edge.Encode(&text, reply) != nil || conn.Write(ctx, websocket.MessageText, text.Bytes()) != nil {
		// The page's calls fail with the socket, rather than wait for ever.
		_ = conn.CloseNow()
	}
}
