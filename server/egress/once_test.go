package egress

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"

	"plughost/domain/broker"
)

// resetWholeRequests reads each request to its end, and then resets its stream. A second time, it hangs up.
func resetWholeRequests(conn *tls.Conn, received *atomic.Int32) {
	_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
	framer := http2.NewFramer(conn, conn)
	_ = framer.WriteSettings()
	for frame, err := framer.ReadFrame(); err == nil; frame, err = framer.ReadFrame() {
		if data, ok := frame.(*http2.DataFrame); ok && data.StreamEnded() {
			if received.Add(1) > 1 {
				return
			}
			_ = framer.WriteRSTStream(data.StreamID, http2.ErrCodeProtocol)
		}
	}
}

func TestAPostIsNotRepeatedAfterItsStreamIsReset(t *testing.T) {
	var received atomic.Int32
	server := httptest.NewUnstartedServer(nil)
	server.EnableHTTP2 = true
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
		"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) { resetWholeRequests(conn, &received) },
	}
	server.StartTLS()
	defer server.Close()
	defer server.CloseClientConnections()
	roots := filepath.Join(t.TempDir(), "roots.pem")
	if err := os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", roots)

	address, _ := url.Parse(server.URL)
	_, err := New("test").Send(t.Context(), broker.Request{Method: http.MethodPost, URL: address, Body: "send the mail", Named: true})
	if err == nil || received.Load() != 1 {
		t.Fatalf("it arrived %d times, and ended with %v", received.Load(), err)
	}
}
