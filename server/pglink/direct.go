package pglink

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"plughost/domain/cluster"
	"plughost/server/logging"
)

const (
	headerTopic = "Plughost-Topic"
	statusFault = http.StatusUnprocessableEntity
	// idleConnTimeout is the caller's. The listener waits twice as long, so that it never closes what is about to be used.
	idleConnTimeout = time.Minute
	maxIdleConns    = 64
	dialTimeout     = 5 * time.Second
)

// direct is a node's second listener, which only other nodes can use, and its way to theirs.
type direct struct {
	address   string
	listener  net.Listener
	server    *http.Server
	transport *http.Transport
	link      *Link
	// sparingLog is for failures, which each call retries many times.
	sparingLog *slog.Logger
	// streams ends when the node begins to stop, since a forwarded stream would outlast any grace.
	streams    context.Context
	endStreams context.CancelFunc
}

// listenDirectly takes the address from which the node reaches the database.
func listenDirectly(l *Link, outgoing net.Addr) (*direct, error) {
	config, err := mutualTLS(l.options.Secret, l.Self())
	if err != nil {
		return nil, err
	}
	own := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	if tcp, overTCP := outgoing.(*net.TCPAddr); overTCP {
		own = tcp.AddrPort().Addr().Unmap()
	}
	listener, err := net.Listen("tcp", cmp.Or(l.options.Addr, netip.AddrPortFrom(own, 0).String()))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --node-addr", err)
	}
	bound := listener.Addr().(*net.TCPAddr).AddrPort()
	if address := bound.Addr().Unmap(); !address.IsUnspecified() {
		own = address
	}
	d := &direct{link: l, address: netip.AddrPortFrom(own, bound.Port()).String(), listener: tls.NewListener(listener, config)}
	d.sparingLog = logging.Sparing(l.options.Log)
	d.streams, d.endStreams = context.WithCancel(l.ctx)
	d.server = &http.Server{
		ReadHeaderTimeout: maxSilence, IdleTimeout: 2 * idleConnTimeout, ErrorLog: logging.ForHTTP(l.options.Log),
		BaseContext: func(net.Listener) context.Context { return l.ctx },
	}
	d.transport = &http.Transport{
		DialContext: d.dial, TLSClientConfig: config, TLSHandshakeTimeout: maxSilence,
		IdleConnTimeout: idleConnTimeout, MaxIdleConnsPerHost: maxIdleConns, DisableCompression: true,
	}
	return d, nil
}

// dial takes a node's name for a host.
func (d *direct) dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	node, _, _ := net.SplitHostPort(hostPort)
	_, p := d.link.peer(cluster.Node(node))
	if p == nil {
		return nil, cluster.ErrGone
	}
	return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, p.address)
}

func (d *direct) serve(front *http.Server) {
	router := front.Handler
	// What a handler asks to hear of its server's shutdown is of the front's, which comes first.
	d.server.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
		return context.WithValue(ctx, http.ServerContextKey, front)
	}
	front.RegisterOnShutdown(d.endStreams)
	d.server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(headerForwarded) != "" {
			d.serveForwarded(router, w, r)
		} else {
			d.serveQuestion(w, r)
		}
	})
	d.link.running.Go(func() { _ = d.server.Serve(d.listener) })
}

func (d *direct) close() {
	_, _ = d.server.Close(), d.listener.Close()
	d.transport.CloseIdleConnections()
}

// Shutdown takes no more requests from other nodes, and waits for those under way.
func (l *Link) Shutdown(ctx context.Context) error { return l.direct.server.Shutdown(ctx) }

// whileAlive returns a context that also ends with the node, which may be frozen and so never close a connection.
func (l *Link) whileAlive(ctx context.Context, node cluster.Node) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	_, p := l.peer(node)
	if p == nil {
		cancel()
		return ctx, cancel
	}
	stop := context.AfterFunc(p.ctx, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// unreached returns why a request to a node failed, in words for any caller.
func (l *Link) unreached(caller, alive context.Context, node cluster.Node, cause error) error {
	if caller.Err() != nil {
		return caller.Err()
	}
	if alive.Err() == nil {
		l.direct.sparingLog.WarnContext(caller, "another node did not answer; see --node-addr", "node", node, "error", cause)
	}
	return cluster.ErrGone
}

// AskDirectly implements cluster.Link.
func (l *Link) AskDirectly(ctx context.Context, node cluster.Node, topic string, question []byte) ([]byte, error) {
	if node == l.Self() {
		return l.Ask(ctx, node, topic, question)
	}
	alive, done := l.whileAlive(ctx, node)
	defer done()
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(alive, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	answer, err := l.direct.ask(traced, node, topic, question)
	switch {
	case err == nil:
		return answer.result()
	case errors.Is(err, cluster.ErrUnsent):
		return nil, err
	}
	if err = l.unreached(ctx, alive, node, err); errors.Is(err, cluster.ErrGone) && !connected.Load() {
		return nil, cluster.ErrUnsent
	}
	return nil, err
}

// ask uses POST, which the transport repeats only if none of it was sent.
func (d *direct) ask(ctx context.Context, node cluster.Node, topic string, question []byte) (answer reply, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+string(node), bytes.NewReader(question))
	if err != nil {
		return answer, err
	}
	request.Header.Set(headerTopic, topic)
	response, err := d.transport.RoundTrip(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		answer.Body, err = readSized(response.Body, response.ContentLength)
	case statusFault:
		err = json.UnmarshalRead(response.Body, &answer.Fault)
	default:
		err = cluster.ErrUnsent
	}
	return answer, err
}

func (d *direct) serveQuestion(w http.ResponseWriter, r *http.Request) {
	question, err := readSized(r.Body, r.ContentLength)
	if err != nil || d.link.Current(r.Context()) != nil {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	answer := d.link.replyTo(r.Context(), r.Header.Get(headerTopic), question)
	if answer.Fault != nil {
		w.WriteHeader(statusFault)
		_ = json.MarshalWrite(w, answer.Fault)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.Itoa(len(answer.Body)))
	_, _ = w.Write(answer.Body)
}

// readSized trusts the length, since only another node can state it.
func readSized(body io.Reader, length int64) ([]byte, error) {
	whole := bytes.NewBuffer(make([]byte, 0, length+bytes.MinRead))
	_, err := whole.ReadFrom(body)
	return whole.Bytes(), err
}
