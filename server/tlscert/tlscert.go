// Package tlscert serves a certificate from files that are renewed while the host runs.
package tlscert

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"
)

// Files names a PEM certificate chain and its key. Both may be one file.
type Files struct {
	Cert, Key string
}

// contents is what the files held at one time.
type contents struct{ cert, key string }

// Load returns the pair as the files now have it.
func (f Files) Load() (*tls.Certificate, error) {
	read, err := f.read()
	if err != nil {
		return nil, err
	}
	return f.parse(read)
}

func (f Files) read() (contents, error) {
	if f.Cert == "" || f.Key == "" {
		return contents{}, errors.New("TLS needs both --tls-cert and --tls-key")
	}
	cert, err := os.ReadFile(f.Cert)
	if err != nil {
		return contents{}, fmt.Errorf("read --tls-cert: %w", err)
	}
	key, err := os.ReadFile(f.Key)
	if err != nil {
		return contents{}, fmt.Errorf("read --tls-key: %w", err)
	}
	return contents{string(cert), string(key)}, nil
}

func (f Files) parse(read contents) (*tls.Certificate, error) {
	pair, err := tls.X509KeyPair([]byte(read.cert), []byte(read.key))
	if err != nil {
		return nil, fmt.Errorf("%s and %s must be a PEM certificate and its unencrypted key: %w", f.Cert, f.Key, err)
	}
	return &pair, nil
}

// source reads the files at each handshake. That costs little beside the handshake, needs no timer or watcher,
// and sees every way of replacing them, a swapped link included.
type source struct {
	Files
	// names are those under which clients will ask for the host.
	names []string
	log   *slog.Logger

	mu      sync.Mutex
	tried   contents
	serving *tls.Certificate
}

// Config returns a server's configuration. It offers no HTTP/2: the limits on connections and stalled peers take
// a connection for one request at a time, and WebSockets need HTTP/1.1.
func (f Files) Config(log *slog.Logger, names ...string) (*tls.Config, error) {
	s := &source{Files: f, names: names, log: log}
	if err := s.refresh(); err != nil {
		return nil, err
	}
	return &tls.Config{GetCertificate: s.certificate, MinVersion: tls.VersionTLS12, NextProtos: []string{"http/1.1"}}, nil
}

func (s *source) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.refresh(); err != nil {
		s.log.Warn("the previous certificate stays in use", "error", err)
	}
	return s.serving, nil
}

// refresh reports each faulty state of the files once. A renewal passes through one, between its two writes.
func (s *source) refresh() error {
	read, err := s.read()
	if read == s.tried && s.serving != nil {
		return nil
	}
	if s.tried = read; err != nil {
		return err
	}
	pair, err := s.parse(read)
	if err != nil {
		return err
	}
	s.serving = pair
	leaf := pair.Leaf
	s.log.Info("loaded the certificate", "file", s.Cert, "expires", leaf.NotAfter)
	if now := time.Now(); now.After(leaf.NotAfter) || now.Before(leaf.NotBefore) {
		s.log.Warn("clients will refuse the certificate, which has expired or is not yet valid", "from", leaf.NotBefore, "until", leaf.NotAfter)
	}
	for _, name := range s.names {
		if err := leaf.VerifyHostname(name); err != nil {
			s.log.Warn("the certificate does not cover a name of the host; check --public-url and --pages-domain", "error", err)
		}
	}
	return nil
}
