package e2e

import (
	"context"
	"net/http"
	"testing"

	"github.com/coder/websocket"

	"plughost/e2e/harness"
)

// dialEvents connects a client that reads only when it is asked to. The caller closes it.
func dialEvents(t *testing.T, h *harness.Host, token string) *websocket.Conn {
	t.Helper()
	conn, _, err := websocket.Dial(t.Context(), h.URL+"/v1/events", &websocket.DialOptions{ //nolint:bodyclose // the library closes it
		HTTPHeader: http.Header{"Authorization": {"Bearer " + token}},
	})
	harness.Must(t, err)
	conn.SetReadLimit(-1)
	return conn
}

// expectClosed reads to the host's close frame.
func expectClosed(t *testing.T, conn *websocket.Conn, want websocket.StatusCode) {
	t.Helper()
	defer func() { _ = conn.CloseNow() }()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	for {
		if _, _, err := conn.Read(ctx); err != nil {
			expectEqual(t, "the status of "+err.Error(), websocket.CloseStatus(err), want)
			return
		}
	}
}

func TestAnEventClientThatSendsAMessageIsClosedAndNoLongerWaitedFor(t *testing.T) {
	h := start(t)
	h.Install(probe("p", key("token")))
	for _, size := range []int{1, 100 << 10} {
		conn := dialEvents(t, h, h.Token)
		harness.Must(t, conn.Write(t.Context(), websocket.MessageBinary, make([]byte, size)))
		expectClosed(t, conn, websocket.StatusUnsupportedData)
		h.Call("p", "echo", nil).Expect(t, "errorCode", "SETUP_REQUIRED")
	}
}

func TestAnEventHandshakeIsRefusedInJSONAndNeverCompresses(t *testing.T) {
	h := start(t)
	client := h.As(h.Token)
	client.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"8"}}
	refusal := client.Do("GET", "/v1/events", nil).Fails(t, 400, "INVALID_REQUEST")
	expectEqual(t, "the version on offer", refusal.Header.Get("Sec-WebSocket-Version"), "13")

	conn, response, err := websocket.Dial(t.Context(), h.URL+"/v1/events", &websocket.DialOptions{ //nolint:bodyclose // the library closes it
		Subprotocols: []string{"bearer." + h.Token, "plughost"}, CompressionMode: websocket.CompressionContextTakeover,
	})
	harness.Must(t, err)
	defer func() { _ = conn.CloseNow() }()
	expectEqual(t, "the subprotocol", conn.Subprotocol(), "plughost")
	expectEqual(t, "the extensions", response.Header.Get("Sec-WebSocket-Extensions"), "")
}
