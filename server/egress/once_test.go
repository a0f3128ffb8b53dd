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

// serveFrames reads each request to its end, and rebuffs the first. It answers any other with 200.
func serveFrames(conn *tls.Conn, received *atomic.Int32, rebuff func(*http2.Framer, uint32) error) {
	const status200 = 0x88 // in HPACK's static table
	_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
	framer := http2.NewFramer(conn, conn)
	_ = framer.WriteSettings()
	for frame, err := framer.ReadFrame(); err == nil; frame, err = framer.ReadFrame() {
		if part, ok := frame.(interface{ StreamEnded() bool }); !ok || !part.StreamEnded() {
			continue
		}
		if stream := frame.Header().StreamID; received.Add(1) == 1 {
			_ = rebuff(framer, stream)
		} else {
			_ = framer.WriteHeaders(http2.HeadersFrameParam{StreamID: stream, BlockFragment: []byte{status200}, EndStream: true, EndHeaders: true})
		}
	}
}

func post(t *testing.T, client *Client, server *httptest.Server, body string, header map[string]string) error {
	address, _ := url.Parse(server.URL)
	response, err := client.Send(t.Context(), broker.Request{Method: http.MethodPost, URL: address, Header: header, Body: body, Named: true})
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// postRebuffed returns how often a POST arrived over HTTP/2, and how it ended.
func postRebuffed(t *testing.T, body string, rebuff func(*http2.Framer, uint32) error) (int32, error) {
	var received atomic.Int32
	server := httptest.NewUnstartedServer(nil)
	server.EnableHTTP2 = true
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
		"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) { serveFrames(conn, &received, rebuff) },
	}
	server.StartTLS()
	defer server.Close()
	defer server.CloseClientConnections()
	roots := filepath.Join(t.TempDir(), "roots.pem")
	if err := os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", roots)
	err := post(t, New("test"), server, body, nil)
	return received.Load(), err
}

func TestAPostIsNotRepeatedAfterItsStreamIsReset(t *testing.T) {
	for _, body := range []string{"send the mail", ""} {
		arrivals, err := postRebuffed(t, body, func(f *http2.Framer, stream uint32) error { return f.WriteRSTStream(stream, http2.ErrCodeProtocol) })
		if err == nil || arrivals != 1 {
			t.Errorf("%q arrived %d times, and ended with %v", body, arrivals, err)
		}
	}
}

func TestAPostThatTheServerNeverBeganIsSentAgain(t *testing.T) {
	for name, rebuff := range map[string]func(*http2.Framer, uint32) error{
		"refused": func(f *http2.Framer, stream uint32) error {
			return f.WriteRSTStream(stream, http2.ErrCodeRefusedStream)
		},
		"going away": func(f *http2.Framer, _ uint32) error { return f.WriteGoAway(0, http2.ErrCodeNo, nil) },
	} {
		if arrivals, err := postRebuffed(t, "send the mail", rebuff); err != nil || arrivals != 2 {
			t.Errorf("%s: it arrived %d times, and ended with %v", name, arrivals, err)
		}
	}
}

func TestAnIdempotencyKeyDoesNotGetAPostRepeated(t *testing.T) {
	var keyed atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Idempotency-Key") == "7" {
			keyed.Add(1)
			panic(http.ErrAbortHandler)
		}
	}))
	defer server.Close()
	client := New("test")
	if err := post(t, client, server, "open the connection", nil); err != nil {
		t.Fatal(err)
	}
	if err := post(t, client, server, "send the mail", map[string]string{"idempotency-key": "7"}); err == nil || keyed.Load() != 1 {
		t.Fatalf("it arrived %d times, and ended with %v", keyed.Load(), err)
	}
}
