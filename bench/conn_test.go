package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// exchange is a request as it goes on the wire, and the exact body that must come back.
type exchange struct {
	request []byte
	want    []byte
}

func newExchange(h *harness.Host, token, path, headers, body, want string) exchange {
	return exchange{
		request: fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\n%sContent-Length: %d\r\n\r\n%s",
			path, strings.TrimPrefix(h.URL, "http://"), token, headers, len(body), body),
		want: []byte(want),
	}
}

// conn is one keep-alive connection. It is lean because it shares the machine with the host.
type conn struct {
	net.Conn
	reader *bufio.Reader
	body   bytes.Buffer
}

func dial(b *testing.B, h *harness.Host) *conn {
	c, err := net.Dial("tcp", strings.TrimPrefix(h.URL, "http://"))
	harness.Must(b, err)
	return &conn{Conn: c, reader: bufio.NewReader(c)}
}

func (c *conn) do(e exchange) error {
	if _, err := c.Write(e.request); err != nil {
		return err
	}
	return c.receive(e)
}

func (c *conn) receive(e exchange) error {
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	c.body.Reset()
	if _, err := c.body.ReadFrom(response.Body); err != nil {
		return err
	}
	if !bytes.Equal(c.body.Bytes(), e.want) {
		return fmt.Errorf("got %s %.300s, want %.300s", response.Status, c.body.Bytes(), e.want)
	}
	return nil
}
