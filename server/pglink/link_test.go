package pglink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
	"plughost/e2e/harness"
	"plughost/e2e/harness/postgres"
)

// node is a link with a line in heard for all that it hears.
type node struct {
	*Link
	t     *testing.T
	heard chan string
	mux   http.ServeMux
}

// startNode lets wire add listeners first.
func startNode(t *testing.T, databaseURL string, wire func(*node)) *node {
	config, err := pgx.ParseConfig(databaseURL)
	harness.Must(t, err)
	link, err := Open(t.Context(), Options{
		Self: cluster.NewNode(), Database: config, Secret: []byte("shared"), Log: slog.New(slog.DiscardHandler),
		Fail: func(w http.ResponseWriter, err error) { http.Error(w, err.Error(), http.StatusServiceUnavailable) },
	})
	harness.Must(t, err)
	t.Cleanup(link.Close)
	n := &node{Link: link, t: t, heard: make(chan string, 10_000)}
	n.OnMeet(func(other cluster.Node) { n.heard <- "meet " + string(other) })
	n.OnLeave(func(other cluster.Node) { n.heard <- "leave " + string(other) })
	n.Hear("news", func(_ cluster.Node, message jsontext.Value) { n.heard <- string(message) })
	if wire != nil {
		wire(n)
	}
	harness.Must(t, n.Start(t.Context(), &http.Server{Handler: &n.mux}))
	return n
}

func (n *node) hears(lines ...string) {
	n.t.Helper()
	for _, want := range lines {
		if got := harness.Await(n.t, n.heard); got != want {
			n.t.Fatalf("heard %.80q, not %.80q", got, want)
		}
	}
}

func meetEachOther(a, b *node) {
	a.t.Helper()
	a.hears("meet " + string(b.Self()))
	b.hears("meet " + string(a.Self()))
}

func announce(t *testing.T, conn *pgx.Conn, origin cluster.Node, subject string, keys ...string) {
	_, err := conn.Exec(t.Context(), `
		SELECT pg_notify('plughost_writes', json_build_object('origin', $1::text, 'subject', $2::text, 'user', 'ada', 'key', key)::text)
		FROM unnest($3::text[]) AS key`, origin, subject, keys)
	harness.Must(t, err)
}

func TestWritesAndMessagesKeepTheirOrderButRevocationsPass(t *testing.T) {
	t.Parallel()
	database := postgres.Database(t)
	conn, slow, mended := postgres.Connect(t, database), make(chan struct{}), make(chan struct{})
	a := startNode(t, database, nil)
	b := startNode(t, database, func(n *node) {
		n.FollowAhead("tokens", func(_ context.Context, write cluster.Write) error {
			if write.Key != "" {
				n.heard <- "token " + write.Key
			}
			return nil
		})
		broken := false
		n.Follow("plugins", func(_ context.Context, write cluster.Write) error {
			n.heard <- fmt.Sprint("reload ", write)
			if write.Key == "slow" {
				<-slow
			}
			if broken {
				<-mended
			}
			if broken = write.Key == "broken"; broken {
				return errors.New("no such luck")
			}
			return nil
		})
	})
	b.hears("reload { }")
	meetEachOther(a, b)

	announce(t, conn, b.Self(), "plugins", "own")
	announce(t, conn, a.Self(), "plugins", "slow")
	b.hears("reload {ada slow}")
	large := `"` + strings.Repeat("é", 100_000) + `"`
	a.Tell("news", jsontext.Value(large))
	// It gives up on the node that is behind, which by then refuses to serve.
	if a.Settle(t.Context()); b.IsCurrent() {
		t.Error("a node that has not settled is current")
	}
	var keys, reloads []string
	for i := range 10 * maxKeysQueued {
		keys, reloads = append(keys, fmt.Sprint(i)), append(reloads, fmt.Sprintf("reload {ada %d}", i))
	}
	announce(t, conn, a.Self(), "plugins", keys...)
	announce(t, conn, a.Self(), "tokens", "revoked")
	b.hears("token revoked")
	close(slow)
	b.hears(slices.Concat([]string{large}, reloads[:maxKeysQueued], []string{"reload {ada }"})...)
	harness.Must(t, b.AwaitCurrent(t.Context()))

	for _, key := range keys {
		a.Tell("news", jsontext.Value(key))
	}
	b.hears(keys...)

	announce(t, conn, a.Self(), "plugins", "broken")
	if b.hears("reload {ada broken}", "reload { }"); b.IsCurrent() {
		t.Error("a node whose reload failed is current")
	}
	close(mended)
	harness.Must(t, b.AwaitCurrent(t.Context()))
	b.Doubt()
	b.hears("reload { }")

	// What the database does not take in time is dropped, and both sides start afresh.
	s := a.session.Load()
	s.mu.Lock()
	s.post(envelope{Kind: kindTell, Topic: "news", Body: make([]byte, maxOutbox)})
	s.post(envelope{Kind: kindTell, Topic: "news", Body: []byte("1")})
	s.mu.Unlock()
	a.hears("leave "+string(b.Self()), "meet "+string(b.Self()))
	b.hears("leave "+string(a.Self()), "meet "+string(a.Self()), "1")

	a.Tell("news", jsontext.Value(`"last words"`))
	a.Close()
	b.hears(`"last words"`, "leave "+string(a.Self()))
}

func TestALockHasOneHolderAndGoesWithItsConnection(t *testing.T) {
	t.Parallel()
	database := postgres.Database(t)
	viaCable, err := url.Parse(database)
	harness.Must(t, err)
	cable := harness.NewCable(t, viaCable.Host)
	viaCable.Host = cable.Addr
	a, b, ctx := startNode(t, viaCable.String(), nil), startNode(t, database, nil), t.Context()
	meetEachOther(a, b)

	var inside atomic.Int64
	var callers sync.WaitGroup
	for i := range 40 {
		callers.Go(func() {
			lock, err := []*node{a, b}[i%2].Lock(ctx, "one")
			if err != nil {
				t.Error(err)
				return
			}
			defer lock.Release()
			defer inside.Add(-1)
			if inside.Add(1) > 1 {
				t.Error("two hold the lock")
			}
			b.Settle(ctx)
		})
	}
	callers.Wait()

	held, taken := make([]cluster.Lock, 2000), make(chan error)
	for i := range held {
		callers.Go(func() { held[i], _ = a.TryLock(ctx, "service", fmt.Sprint(i)) })
	}
	if callers.Wait(); slices.Contains(held, nil) {
		t.Fatal("a free lock was refused")
	}
	for _, n := range []*node{a, b} {
		if lock, err := n.TryLock(ctx, "service", "0"); lock != nil || err != nil {
			t.Fatalf("a held lock: %v, %v", lock, err)
		}
	}
	for i := range held {
		go func() {
			_, err := b.Lock(ctx, "service", fmt.Sprint(i))
			taken <- err
		}()
	}
	if held[0].Contested() <= 0 {
		t.Error("a database that has only just had its first node may have had another before it")
	}

	// A node that has gone silent holds up only the Settle during which its lease runs out.
	cable.Stall()
	b.Settle(ctx)
	s := b.session.Load()
	s.mu.Lock()
	unanswered := s.lastID
	s.mu.Unlock()
	harness.Poll(t, "the silent node to be passed over", func() bool { return s.hasSettled(unanswered) })
	if a.IsCurrent() || len(b.Others()) != 1 {
		t.Error("the node that was passed over must be alive, and not current")
	}

	cable.Cut()
	harness.Await(t, held[0].Lost())
	for range held {
		harness.Must(t, harness.Await(t, taken))
	}
	a.hears("leave " + string(b.Self()))
	b.hears("leave " + string(a.Self()))
	if _, err := a.TryLock(ctx, "free"); !errors.Is(err, cluster.ErrOutOfTouch) || !errors.Is(a.Current(ctx), cluster.ErrOutOfTouch) {
		t.Errorf("a node that is cut off: %v", err)
	}
	go func() {
		_, err := a.Lock(ctx, "free")
		taken <- err
	}()
	cable.Mend()
	harness.Must(t, harness.Await(t, taken))
	meetEachOther(a, b)
}

func TestQuestionsAndRequestsReachTheNodeThatIsMeantOnce(t *testing.T) {
	t.Parallel()
	const question cluster.Question[string, string] = "question"
	database, ctx := postgres.Database(t), t.Context()
	var aborted atomic.Int64
	a := startNode(t, database, nil)
	b := startNode(t, database, func(n *node) {
		question.Answer(n, func(ctx context.Context, text string) (string, error) {
			switch text {
			case "coded":
				return "", &plugin.Error{Code: plugin.CodeConflict, Message: "No.", NotExecuted: true}
			case "plain":
				return "", errors.New("a detail for the log")
			case "wait":
				n.heard <- "asked"
				<-ctx.Done()
				return "", ctx.Err()
			}
			return text + "!", nil
		})
		n.mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintln(w, r.Host, r.RemoteAddr, r.TLS != nil, r.URL.RawQuery, r.Header["X-Forwarded-Proto"], r.Header[headerForwarded], string(body))
		})
		n.mux.HandleFunc("/on", func(w http.ResponseWriter, r *http.Request) { n.Forward(a.Self(), w, r) })
		n.mux.HandleFunc("/abort", func(http.ResponseWriter, *http.Request) {
			aborted.Add(1)
			panic(http.ErrAbortHandler)
		})
		n.mux.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
			if conn, err := websocket.Accept(w, r, nil); err == nil {
				defer func() { _ = conn.CloseNow() }()
				echo := websocket.NetConn(ctx, conn, websocket.MessageText)
				_, _ = io.Copy(echo, echo)
			}
		})
	})
	meetEachOther(a, b)

	ways := []func(context.Context, cluster.Link, cluster.Node, string) (string, error){question.Ask, question.AskDirectly}
	for _, ask := range ways {
		long := strings.Repeat("x", 50_000)
		answer, err := ask(ctx, a, b.Self(), long)
		_, coded := ask(ctx, a, b.Self(), "coded")
		_, plain := ask(ctx, a, b.Self(), "plain")
		_, nobody := ask(ctx, a, "nobody", "")
		refusal, _ := errors.AsType[*plugin.Error](coded)
		if err != nil || answer != long+"!" || refusal == nil || refusal.Code != plugin.CodeConflict || !refusal.NotExecuted ||
			plugin.CodeOf(plain) != plugin.CodeInternal || strings.Contains(plain.Error(), "detail") || !errors.Is(nobody, cluster.ErrGone) {
			t.Errorf("answered: %v; coded: %#v; plain: %v; nobody: %v", err, coded, plain, nobody)
		}
	}

	forwarded := func(method, target, body string) string {
		w, r := httptest.NewRecorder(), httptest.NewRequest(method, target, strings.NewReader(body))
		// A server closes the body as soon as the answer begins.
		r.Body = io.NopCloser(io.MultiReader(r.Body, iotest.ErrReader(http.ErrBodyReadAfterClose)))
		r.Header.Set("X-Forwarded-Proto", "https")
		r.Header.Set(headerForwarded, "remote=127.0.0.1:1&tls=true")
		a.Forward(b.Self(), w, r)
		return w.Body.String()
	}
	for _, row := range [][4]string{
		{"POST", "http://host.test/echo?a;b", "body", "host.test 192.0.2.1:1234 false a;b [https] [] body"},
		{"GET", "https://host.test/echo", "", "host.test 192.0.2.1:1234 true"},
		{"GET", "/on", "", cluster.ErrGone.Message},
		// On a connection that has been used, which is when a transport would send it again.
		{"GET", "/abort", "", cluster.ErrGone.Message},
	} {
		harness.Contains(t, forwarded(row[0], row[1], row[2]), row[3])
	}
	if aborted.Load() != 1 {
		t.Errorf("a request was sent %d times", aborted.Load())
	}

	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { a.Forward(b.Self(), w, r) }))
	defer front.Close()
	socket, _, err := websocket.Dial(ctx, front.URL+"/socket", nil) //nolint:bodyclose // the library closes it
	harness.Must(t, err)
	defer func() { _ = socket.CloseNow() }()
	harness.Must(t, socket.Write(ctx, websocket.MessageText, []byte("hello")))
	if _, echoed, err := socket.Read(ctx); string(echoed) != "hello" {
		t.Errorf("through the socket: %q, %v", echoed, err)
	}

	// A caller without the vault key is refused, though it trusts the node.
	stranger, err := mutualTLS([]byte("another"), "stranger")
	harness.Must(t, err)
	stranger.RootCAs = a.direct.transport.TLSClientConfig.RootCAs
	toB := func(context.Context, string, string) (net.Conn, error) { return net.Dial("tcp", b.direct.address) }
	if _, err := (&direct{transport: &http.Transport{TLSClientConfig: stranger, DialContext: toB}}).ask(ctx, b.Self(), "question", nil); err == nil {
		t.Error("a stranger was answered")
	}
	own := &direct{transport: &http.Transport{TLSClientConfig: a.direct.transport.TLSClientConfig, DialContext: toB}}
	if _, err := own.ask(ctx, "itspredecessor", "question", nil); err == nil {
		t.Error("a node answered for another that once had its address")
	}

	ended := make(chan error, len(ways))
	for _, ask := range ways {
		go func() {
			_, err := ask(ctx, a, b.Self(), "wait")
			ended <- err
		}()
		b.hears("asked")
	}
	b.Close()
	for range ways {
		if err := harness.Await(t, ended); plugin.CodeOf(err) != plugin.CodeNotAvailable {
			t.Errorf("a question to a node that ended: %v", err)
		}
	}
}
