// Package postgres runs throwaway PostgreSQL servers on loopback, for the tests and the benchmarks.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Password is every server's. A test can look for it in what the host writes.
const Password = "pg-secret-7Qx2mV9kLw"

const patience = 60 * time.Second

// Server is one PostgreSQL server.
type Server struct {
	// Addr is its host and port, which stay when it starts again.
	Addr string

	site      *site
	dir       string
	durable   bool
	process   *os.Process
	exited    chan struct{}
	databases atomic.Int64
}

var shared = sync.OnceValues(func() (*Server, error) { return launch(false) })

// Database returns the URL of a new, empty database on the server that all tests of the binary share.
func Database(t testing.TB) string {
	t.Helper()
	require(t)
	s, err := shared()
	must(t, err)
	return s.Database(t)
}

// Start runs a server for one test, which may stop it.
func Start(t testing.TB) *Server { t.Helper(); return private(t, false) }

// StartDurable is Start with PostgreSQL's own settings, so that each commit waits for the disk.
func StartDurable(t testing.TB) *Server { t.Helper(); return private(t, true) }

func private(t testing.TB, durable bool) *Server {
	t.Helper()
	require(t)
	s, err := launch(durable)
	must(t, err)
	t.Cleanup(func() {
		s.Kill()
		_ = os.RemoveAll(s.dir)
	})
	return s
}

func launch(durable bool) (*Server, error) {
	site, err := theSite()
	if err != nil {
		return nil, err
	}
	s := &Server{site: site, durable: durable, Addr: freeAddr()}
	if s.dir, err = site.newDataDir(); err != nil {
		return nil, err
	}
	return s, s.start()
}

// freeAddr stays below the ports of outgoing connections, one of which could take the port of a stopped server.
func freeAddr() string {
	for {
		addr := "127.0.0.1:" + strconv.Itoa(20000+rand.N(12000))
		if listener, err := net.Listen("tcp", addr); err == nil && listener.Close() == nil {
			return addr
		}
	}
}

// Database returns the URL of a new, empty database.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	name := fmt.Sprintf("test%d", s.databases.Add(1))
	_, err := Connect(t, s.url("postgres")).Exec(context.Background(), "CREATE DATABASE "+name)
	must(t, err)
	return s.url(name)
}

func (s *Server) url(database string) string {
	return "postgres://plughost:" + Password + "@" + s.Addr + "/" + database + "?sslmode=disable"
}

// Connect returns a connection that lasts until the test ends.
func Connect(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(context.Background(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// Serve starts a server that was stopped or killed, and waits until it takes connections.
func (s *Server) Serve(t testing.TB) { t.Helper(); must(t, s.start()) }

func (s *Server) start() error {
	host, port, _ := net.SplitHostPort(s.Addr)
	args := []string{"-D", s.dir, "-h", host, "-p", port, "-k", "", "-N", "400"}
	if !s.durable {
		args = append(args, "--fsync=off", "--full_page_writes=off", "--shared_buffers=32MB", "--jit=off")
	}
	log, err := os.Create(filepath.Join(s.dir, "server.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	command := s.site.command(filepath.Join(s.site.programs, "postgres"), args...)
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		return err
	}
	s.process, s.exited = command.Process, make(chan struct{})
	go func(exited chan struct{}) {
		_ = command.Wait() // its log says why
		close(exited)
	}(s.exited)
	if err := s.awaitConnection(); err != nil {
		said, _ := os.ReadFile(log.Name())
		return fmt.Errorf("PostgreSQL did not start: %w\n%s", err, said)
	}
	return nil
}

func (s *Server) awaitConnection() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for {
		conn, err := pgx.Connect(ctx, s.url("postgres"))
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-s.exited:
			return err
		case <-ctx.Done():
			return err
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Stop ends every session and shuts the server down in order.
func (s *Server) Stop() { s.end(syscall.SIGINT) }

// Kill ends every process of the server at once, so that its next start recovers from a crash.
func (s *Server) Kill() { s.end(syscall.SIGQUIT) }

func (s *Server) end(signal os.Signal) {
	_ = s.process.Signal(signal) // it may have ended already
	<-s.exited
}

// PID is the process id of the server's first process, whose children are all the others.
func (s *Server) PID() int { return s.process.Pid }

func require(t testing.TB) {
	t.Helper()
	if _, err := theSite(); errors.Is(err, exec.ErrNotFound) && os.Getenv("CI") == "" {
		t.Skip("PostgreSQL is not installed")
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
