// Package standin puts local stand-ins behind real host names, the way a company's proxy would:
// the host under test gets HTTPS_PROXY and SSL_CERT_FILE, and nothing leaves the machine.
package standin

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"
)

// Proxy ends TLS for any host name and hands each request to one handler.
type Proxy struct {
	URL string
	// CA is the PEM certificate that clients must trust.
	CA []byte

	key       *ecdsa.PrivateKey
	authority *x509.Certificate
	front     *http.Server
	back      *http.Server
	tunnels   *tunnels
}

// StartProxy listens on a free loopback port until Close.
func StartProxy(handler http.Handler) (*Proxy, error) {
	p := &Proxy{}
	var err error
	if p.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "stand-in authority"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	der, err := p.sign(template, template)
	if err != nil {
		return nil, err
	}
	if p.authority, err = x509.ParseCertificate(der); err != nil {
		return nil, err
	}
	p.CA = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p.URL = "http://" + listener.Addr().String()
	p.tunnels = &tunnels{addr: listener.Addr(), opened: make(chan net.Conn), closed: make(chan struct{})}
	p.front = &http.Server{Handler: http.HandlerFunc(p.connect)}
	p.back = &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = p.front.Serve(listener) }()
	go func() { _ = p.back.Serve(tls.NewListener(p.tunnels, &tls.Config{GetCertificate: p.certificate})) }()
	return p, nil
}

// Close stops the proxy.
func (p *Proxy) Close() error { return errors.Join(p.front.Close(), p.back.Close()) }

func (p *Proxy) sign(template, parent *x509.Certificate) ([]byte, error) {
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	return x509.CreateCertificate(rand.Reader, template, parent, &p.key.PublicKey, p.key)
}

func (p *Proxy) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	der, err := p.sign(&x509.Certificate{DNSNames: []string{hello.ServerName}, Subject: pkix.Name{CommonName: hello.ServerName}}, p.authority)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: p.key}, err
}

func (p *Proxy) connect(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		http.Error(w, "this proxy only tunnels", http.StatusMethodNotAllowed)
		return
	}
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	select {
	case p.tunnels.opened <- conn:
	case <-p.tunnels.closed:
		_ = conn.Close()
	}
}

// tunnels is a listener whose connections are the proxy's tunnels.
type tunnels struct {
	addr   net.Addr
	opened chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (t *tunnels) Accept() (net.Conn, error) {
	select {
	case conn := <-t.opened:
		return conn, nil
	case <-t.closed:
		return nil, net.ErrClosed
	}
}

func (t *tunnels) Close() error {
	t.once.Do(func() { close(t.closed) })
	return nil
}

func (t *tunnels) Addr() net.Addr { return t.addr }
