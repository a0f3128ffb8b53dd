package connlimit

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"testing"
	"time"
)

const (
	patience = time.Minute
	never    = time.Hour
)

// serve returns a function that connects and sends the text.
func serve(t *testing.T, l *pool, handler http.HandlerFunc) func(text string) net.Conn {
	t.Parallel()
	if l.capacity == nil {
		l.capacity = capacity
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: never}
	guarded := guard(server, l)
	t.Cleanup(func() { _ = server.Close() })
	listen := func() string {
		inner, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		go func() { _ = server.Serve(guarded(inner)) }()
		return inner.Addr().String()
	}
	usual, other := listen(), listen()
	return func(text string) net.Conn {
		address := usual
		if text == getElsewhere {
			address = other
		}
		c, err := net.Dial("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = c.Close() })
		_ = c.SetDeadline(time.Now().Add(patience))
		_, _ = io.WriteString(c, text)
		return c
	}
}

const (
	get = "GET / HTTP/1.1\r\nHost: a\r\n\r\n"
	// getElsewhere goes to a second listener of the same server.
	getElsewhere = "GET / HTTP/1.1\r\nHost: b\r\n\r\n"
)

func await[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("gave up waiting")
	}
	return value
}

func answered(c net.Conn) bool {
	line, _ := bufio.NewReader(c).ReadString('\n')
	return line == "HTTP/1.1 200 OK\r\n"
}

// flood writes until it fails.
func flood(failed chan<- error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		var err error
		for reply := make([]byte, 4*piece); err == nil; {
			_, err = w.Write(reply)
		}
		failed <- err
	}
}

func TestABodyThatStallsIsGivenUp(t *testing.T) {
	failed := make(chan error, 1)
	send := serve(t, &pool{stall: 10 * time.Millisecond}, func(_ http.ResponseWriter, r *http.Request) {
		_, err := io.ReadAll(r.Body)
		failed <- err
	})
	send("POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\n{")
	if err := await(t, failed); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal(err)
	}
}

// endless has always more to read, and counts the deadlines that it is given.
type endless struct {
	net.Conn
	deadlines int
}

func (e *endless) Read(p []byte) (int, error) { return len(p), nil }

func (e *endless) SetReadDeadline(time.Time) error {
	e.deadlines++
	return nil
}

func TestOnlyAWholePieceOfARequestEarnsMoreTime(t *testing.T) {
	inner := &endless{}
	c := newConn(inner, &pool{stall: never, began: time.Now()})
	expect := func(bytes, renewals int) {
		t.Helper()
		inner.deadlines = 0
		if _, _ = c.Read(make([]byte, bytes)); inner.deadlines != renewals {
			t.Errorf("%d bytes more set %d deadlines, want %d", bytes, inner.deadlines, renewals)
		}
	}
	_ = c.SetReadDeadline(time.Now().Add(never))
	for range 2 {
		expect(piece-1, 0)
		expect(1, 1)
	}
	// A request that is whole may wait for ever, as may a WebSocket.
	_ = c.SetReadDeadline(time.Time{})
	expect(piece, 0)
}

func TestARequestMayWaitForLongerThanAStall(t *testing.T) {
	const stall = 10 * time.Millisecond
	ended := make(chan error, 1)
	send := serve(t, &pool{stall: stall}, func(_ http.ResponseWriter, r *http.Request) {
		<-time.After(10 * stall)
		ended <- r.Context().Err()
	})
	send(get)
	if err := await(t, ended); err != nil {
		t.Fatal(err)
	}
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	failed, l := make(chan error, 1), &pool{stall: 10 * time.Millisecond, maxUnsent: maxUnsent}
	serve(t, l, flood(failed))(get)
	if err := await(t, failed); !errors.Is(err, net.ErrClosed) || l.unsent.Load() != 0 {
		t.Fatalf("%v, with %d bytes counted", err, l.unsent.Load())
	}
}

func TestStalledClientsGiveWayWhenTooMuchIsUnsent(t *testing.T) {
	failed := make(chan error, 1)
	send := serve(t, &pool{stall: never, maxUnsent: 5 * piece}, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			flood(failed)(w, r)
			return
		}
		_, _ = w.Write(make([]byte, 4*piece))
	})
	send(get)
	for giveUp := time.After(patience); ; {
		select {
		case err := <-failed:
			if !errors.Is(err, net.ErrClosed) {
				t.Fatal(err)
			}
			return
		case <-giveUp:
			t.Fatal("the stalled client was kept")
		case <-time.After(briefStall / 4):
			_, _ = io.Copy(io.Discard, send("PUT / HTTP/1.0\r\n\r\n"))
		}
	}
}

func TestOnlyConnectionsWithoutARequestGiveWay(t *testing.T) {
	const room = 4
	entered, release := make(chan struct{}, room), make(chan struct{})
	send := serve(t, &pool{stall: never, capacity: func() int { return room }}, func(http.ResponseWriter, *http.Request) {
		entered <- struct{}{}
		<-release
	})
	var busy []net.Conn
	for i := range room {
		for range 2 * room {
			send(fmt.Sprint("GET /", i))
		}
		busy = append(busy, send(get))
		await(t, entered)
	}
	for _, request := range []string{get, getElsewhere} {
		if _, err := send(request).Read(make([]byte, 1)); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("%q, past the limit, got %v", request, err)
		}
	}
	close(release)
	for i, c := range busy {
		if !answered(c) {
			t.Errorf("request %d was dropped", i)
		}
	}
}

func TestRequestsThatNeverArriveWholeGiveWay(t *testing.T) {
	const room = 4
	entered := make(chan struct{}, 1)
	send := serve(t, &pool{stall: never, capacity: func() int { return room }}, func(_ http.ResponseWriter, r *http.Request) {
		entered <- struct{}{}
		_, _ = io.ReadAll(r.Body)
	})
	for range room {
		send("POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\n")
		await(t, entered)
	}
	if !answered(send(get)) {
		t.Error("stalled bodies kept a request out")
	}
}
