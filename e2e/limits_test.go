//go:build linux

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"plughost/e2e/harness"
)

const (
	largestCall = 16 << 20
	// memoryCap is what a host may add to the memory that it has once started.
	memoryCap = 1 << 30
)

func limitHost(t *testing.T, h *harness.Host, resource int, limit uint64) {
	t.Helper()
	harness.Must(t, unix.Prlimit(h.PID(), resource, &unix.Rlimit{Cur: limit, Max: limit}, nil))
}

// capMemory makes a host that outgrows memoryCap die, which fails the test.
func capMemory(t *testing.T, h *harness.Host) {
	t.Helper()
	if raced {
		return
	}
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", h.PID()))
	harness.Must(t, err)
	var other, dataPages uint64
	_, err = fmt.Sscan(string(statm), &other, &other, &other, &other, &other, &dataPages)
	harness.Must(t, err)
	limitHost(t, h, unix.RLIMIT_DATA, dataPages*uint64(os.Getpagesize())+memoryCap)
}

// rawConn is a connection on which a test writes HTTP by hand.
type rawConn struct {
	net.Conn
	replies *bufio.Reader
}

func dialRaw(t *testing.T, h *harness.Host) rawConn {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(h.URL, "http://"))
	harness.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	harness.Must(t, conn.SetDeadline(time.Now().Add(harness.Patience)))
	return rawConn{conn, bufio.NewReader(conn)}
}

// head sends all of a request but its body.
func (c rawConn) head(request, token string, headers ...string) rawConn {
	lines := append([]string{request + " HTTP/1.1", "Host: localhost", "Authorization: Bearer " + token}, headers...)
	_, _ = io.WriteString(c, strings.Join(lines, "\r\n")+"\r\n\r\n")
	return c
}

// announce promises a body, and is answered 100 once the host waits for it.
func (c rawConn) announce(request, token string, size int) harness.Reply {
	return c.head(request, token, fmt.Sprint("Content-Length: ", size), "Expect: 100-continue").reply()
}

func (c rawConn) reply() harness.Reply {
	response, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return harness.Reply{Err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return harness.Reply{JSON: harness.Parse(string(body)), Body: string(body), Status: response.StatusCode, Err: err}
}

// untilRefused returns the first reply without that status, which must be the one after limit others.
func untilRefused(t *testing.T, limit, status int, try func() harness.Reply) harness.Reply {
	t.Helper()
	for i := range limit {
		if reply := try(); reply.Status != status {
			t.Fatalf("request %d of %d got %d %.300s (%v)", i+1, limit, reply.Status, reply.Body, reply.Err)
		}
	}
	return try()
}

func TestInputPastALimitIsRefusedAndTheHostGoesOn(t *testing.T) {
	h := start(t)
	h.Install(probe("p"))
	capMemory(t, h)
	type attempt func(t *testing.T, agent *harness.Client) harness.Reply
	announcing := func(request string, size int) attempt {
		return func(t *testing.T, _ *harness.Client) harness.Reply {
			return dialRaw(t, h).announce(request, h.Token, size)
		}
	}
	posting := func(path string, body any) attempt {
		return func(_ *testing.T, agent *harness.Client) harness.Reply { return agent.RawMCP().Do("POST", path, body) }
	}
	stalling := func(request string, size, limit int) attempt {
		return func(t *testing.T, agent *harness.Client) harness.Reply {
			return untilRefused(t, limit, http.StatusContinue, func() harness.Reply { return dialRaw(t, h).announce(request, agent.Token, size) })
		}
	}
	uploading := func(files map[string]string) attempt {
		return func(t *testing.T, _ *harness.Client) harness.Reply { return h.Upload(harness.Zip(t, files)) }
	}
	deep := strings.Repeat("[", 10_001) + strings.Repeat("]", 10_001)
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

	type row struct {
		name   string
		try    attempt
		status int
		says   string
	}
	limits := []row{
		{"a call", announcing("POST /v1/calls", largestCall+1), 413, "16384 KiB"},
		{"an MCP message", announcing("POST /mcp", 1<<50), 413, "16384 KiB"},
		{"a management request", announcing("POST /v1/sessions", 256<<10+1), 413, "256 KiB"},
		{"a request with no token", announcing("POST /v1/sign-in", 4<<10+1), 413, "4 KiB"},
		{"an upload", announcing("POST /v1/packages", 128<<20+1), 413, "131072 KiB"},
		{"a body of unknown length", func(t *testing.T, agent *harness.Client) harness.Reply {
			c := dialRaw(t, h).head("POST /v1/sessions", agent.Token, "Transfer-Encoding: chunked")
			fmt.Fprintf(c, "%x\r\n%s\r\n0\r\n\r\n", 256<<10+1, strings.Repeat(" ", 256<<10+1))
			return c.reply()
		}, 413, "256 KiB"},
		{"an upload that ends early", func(t *testing.T, _ *harness.Client) harness.Reply {
			c := dialRaw(t, h).head("POST /v1/packages", h.Token, "Content-Length: 2")
			harness.Must(t, c.Conn.(*net.TCPConn).CloseWrite())
			return c.reply()
		}, 400, "cut off"},
		{"headers", func(t *testing.T, agent *harness.Client) harness.Reply {
			return dialRaw(t, h).head("GET /healthz", agent.Token, "Cookie: "+strings.Repeat("x", 140<<10)).reply()
		}, 431, "Too Large"},
		{"the depth of a call", posting("/v1/calls", `{"ghost_id":"p","tool":"echo","args":{"a":`+deep+`}}`), 400, "10,000 deep"},
		{"the depth of an MCP message", posting("/mcp", `{"params":{"a":`+deep+`}}`), 400, "10,000 deep"},
		{"an MCP batch", posting("/mcp", "["+strings.Repeat(ping+",", 100)+ping+"]"), 413, "100 messages"},
		{"an MCP message for the SDK", posting("/mcp", M{"jsonrpc": "2.0", "id": 1, "method": "ping", "params": M{"a": strings.Repeat("x", 1<<20)}}), 413, "1024 KiB"},
		{"a manifest", uploading(map[string]string{"ghost.json": strings.Repeat(" ", 256<<10+1)}), 413, "256 KiB"},
		{"the depth of a manifest", uploading(map[string]string{"ghost.json": `{"a":` + strings.Repeat("[", 65) + strings.Repeat("]", 65) + "}"}), 400, "64"},
		{"the depth of an archive", uploading(probe("q").WithFile(strings.Repeat("a/", 33)+"b", "").AllFiles()), 400, "32"},
		{"a token's bytes over REST", stalling("POST /v1/calls", largestCall, 16), 429, "256 MiB"},
		{"a token's bytes over MCP", stalling("POST /mcp", largestCall, 16), 429, "256 MiB"},
	}
	crowds := []row{
		{"a token's management requests", stalling("POST /v1/sessions", 2, 2000), 429, "2000 requests"},
		{"a token's WebSockets", func(t *testing.T, _ *harness.Client) harness.Reply {
			viewer := h.NewViewer()
			return untilRefused(t, 2000, http.StatusSwitchingProtocols, func() harness.Reply {
				return dialRaw(t, h).head("GET /v1/events", viewer.Token,
					"Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==").reply()
			})
		}, 429, "2000 WebSockets"},
	}
	if !raced {
		limits = append(limits, crowds...)
	}
	for _, limit := range limits {
		t.Run(limit.name, func(t *testing.T) {
			reply := limit.try(t, h.NewAgent(nil))
			if reply.Status != limit.status || !strings.Contains(reply.Body, limit.says) {
				t.Errorf("got %d %.300s (%v), want %d and %q", reply.Status, reply.Body, reply.Err, limit.status, limit.says)
			}
			// What the attempt opened is still open.
			h.NewAgent(nil).Call("p", "echo", M{"text": strings.Repeat("x", 64<<10)}).Expect(t, "ok", "true")
		})
	}
}

func TestATokenMakesOnlySoManyImagesAndTheOwnerCanDeleteThem(t *testing.T) {
	h := startWithProvider(t)
	greedy, made := h.NewAgent(nil), 0
	reply := generateImage(t, greedy)
	// The allowance refills meanwhile.
	for ; reply.Status == http.StatusOK && made < 150; made++ {
		reply = generateImage(t, greedy)
	}
	reply.Fails(t, 429, "RATE_LIMITED").Says(t, "message", "120 images an hour")
	if expectRequests(t, h, modelsHost, made); made < 120 {
		t.Errorf("only %d images were made", made)
	}
	generateImage(t, h.NewAgent(nil)).Expect(t, "status", "complete")

	image := "/v1/media/" + paintedName(3)
	greedy.Do("DELETE", image, nil).Fails(t, 403, "PERMISSION_DENIED")
	h.OK("DELETE", image, nil)
	h.Do("GET", image, nil).Fails(t, 404, "NOT_FOUND")
	h.Do("DELETE", image, nil).Fails(t, 404, "NOT_FOUND")
	files, err := os.ReadDir(h.FilesDir() + "/media")
	harness.Must(t, err)
	expectEqual(t, "the files left", len(files), 0)
}
