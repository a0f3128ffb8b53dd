package bench

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"plughost/e2e/harness"
)

// From the request that ends a card until the last of 1,000 WebSocket clients has read the update.
func BenchmarkCrowdedCardTo1000Clients(b *testing.B) {
	const clients = 1000
	besideCrowds(b, func(h *harness.Host) func() figures {
		h.Install(echoPlugin("echo"))
		// awaited is what each client must find in one message, before it reports to heard.
		var awaited atomic.Pointer[[2][]byte]
		awaited.Store(&[2][]byte{[]byte(`"snapshot"`)})
		heard := make(chan struct{}, clients)
		var readers sync.WaitGroup
		b.Cleanup(readers.Wait)
		for range clients {
			conn, _, err := websocket.Dial(b.Context(), h.URL+"/v1/events", &websocket.DialOptions{ //nolint:bodyclose // the library closes it
				HTTPHeader: http.Header{"Authorization": {"Bearer " + h.Token}},
			})
			harness.Must(b, err)
			b.Cleanup(func() { _ = conn.CloseNow() })
			readers.Go(func() {
				var message bytes.Buffer
				for readMessage(conn, &message) == nil {
					if want := awaited.Load(); bytes.Contains(message.Bytes(), want[0]) && bytes.Contains(message.Bytes(), want[1]) {
						heard <- struct{}{}
					}
				}
			})
		}
		allHear := func() {
			for range clients {
				harness.Await(b, heard)
			}
		}
		allHear()
		return func() figures {
			awaited.Store(&[2][]byte{[]byte(`"interaction.request"`)})
			h.OK("POST", "/v1/plugins/echo/setup", nil)
			allHear()
			card := harness.JSON{Result: h.Get("/v1/interactions").Get("interactions.0")}
			awaited.Store(&[2][]byte{[]byte(`"outcome":"cancelled"`), []byte(card.Text("requestId"))})
			return figures{"ms": inMilliseconds(timed(func() {
				h.Cancel(card).Expect(b, "ok", "true")
				allHear()
			}))}
		}
	})
}

func readMessage(conn *websocket.Conn, into *bytes.Buffer) error {
	_, message, err := conn.Reader(context.Background())
	if err != nil {
		return err
	}
	into.Reset()
	_, err = into.ReadFrom(message)
	return err
}

// From the request that switches a plugin until the last of 100 MCP clients has heard that the tools changed.
func BenchmarkCrowdedToolChangeTo100Clients(b *testing.B) {
	const clients = 100
	besideCrowds(b, func(h *harness.Host) func() figures {
		agent := h.As(hostEcho(h).token)
		heard := make(chan struct{}, clients)
		for range clients {
			agent.ConnectMCPAt("/mcp/tools", older, mcp.ClientOptions{
				ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { heard <- struct{}{} },
			})
		}
		awaitRest(b, h)
		switches := []string{"disable", "enable"}
		return func() figures {
			defer slices.Reverse(switches)
			before, _ := activityOf(b, h.PID())
			took := timed(func() {
				h.OK("POST", "/v1/plugins/echo/"+switches[0], nil)
				for range clients {
					harness.Await(b, heard)
				}
			})
			ran, _ := activityOf(b, h.PID())
			return figures{"ms": inMilliseconds(took), "ms-of-CPU": inMilliseconds(ran - before)}
		}
	})
}
