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

// exchange is a request as it goes on the wire, and the exact message that must come back.
type exchange struct {
	address string
	request []byte
	want    []byte
}

func addressOf(h *harness.Host) string { return strings.TrimPrefix(h.URL, "http://") }

func newExchange(h *harness.Host, token, path, headers, body, want string) exchange {
	return post(addressOf(h), path, bearer(token)+headers, body, want)
}

func bearer(token string) string { return "Authorization: Bearer " + token + "\r\n" }

func post(address, path, headers, body, want string) exchange {
	return exchange{
		address: address,
		request: fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\n%sContent-Length: %d\r\n\r\n%s",
			path, address, headers, len(body), body),
		want: []byte(want),
	}
}

// conn is one keep-alive connection. It is lean because it shares the machine with the host.
type conn struct {
	net.Conn
	reader *bufio.Reader
	body   bytes.Buffer
}

func dial(b *testing.B, h *harness.Host) *conn { return dialAddress(b, addressOf(h)) }

func dialAddress(b *testing.B, address string) *conn {
	c, err := net.Dial("tcp", address)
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
	response, err := c.read() //nolint:bodyclose // read has closed it
	if err == nil && !bytes.Equal(c.message(), e.want) {
		err = fmt.Errorf("got %s %.300s, want %.300s", response.Status, c.body.Bytes(), e.want)
	}
	return err
}

// read leaves the next reply's body in c.body.
func (c *conn) read() (*http.Response, error) {
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	c.body.Reset()
	_, err = c.body.ReadFrom(response.Body)
	return response, err
}

// message is the JSON of the last reply, which may have come as one event of a stream.
func (c *conn) message() []byte {
	body := c.body.Bytes()
	return bytes.TrimSpace(body[max(0, bytes.IndexByte(body, '{')):])
}
