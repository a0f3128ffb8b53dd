package edge

import (
	"net/http"

	"github.com/coder/websocket"

	"plughost/domain/plugin"
)

// Upgrade accepts a WebSocket, or answers why not. The caller must have checked Origin: the library does not know
// the public URL. Compression stays off, so that a message's size says nothing of a secret in it.
func (e *Edge) Upgrade(w http.ResponseWriter, r *http.Request, subprotocols ...string) (*websocket.Conn, error) {
	conn, err := websocket.Accept(acceptingOnly{w}, r, &websocket.AcceptOptions{Subprotocols: subprotocols, InsecureSkipVerify: true})
	if err != nil {
		e.Fail(w, plugin.Errorf(plugin.CodeInvalidRequest, "The handshake is not valid: %.200s.", err.Error()))
	}
	return conn, err
}

// acceptingOnly drops the library's refusals, which are plain text where every other error is JSON.
type acceptingOnly struct{ http.ResponseWriter }

func (w acceptingOnly) WriteHeader(status int) {
	if status == http.StatusSwitchingProtocols {
		w.ResponseWriter.WriteHeader(status)
	}
}

func (w acceptingOnly) Write(text []byte) (int, error) { return len(text), nil }

func (w acceptingOnly) Unwrap() http.ResponseWriter { return w.ResponseWriter }
