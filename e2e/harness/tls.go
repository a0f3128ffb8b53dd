package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/http"
	"testing"
	"time"
)

var (
	// TrustHosts accepts the certificates that Certify makes. No process under test trusts them.
	TrustHosts = &tls.Config{RootCAs: authority.pool(), MinVersion: tls.VersionTLS12}
	// HTTPClient is the client behind every request of the harness.
	HTTPClient = &http.Client{Transport: transport}

	authority = sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "test authority"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
		NotAfter: time.Now().AddDate(1, 0, 0),
	}, nil)
)

type signed struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

func (s signed) pool() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(s.certificate)
	return pool
}

// sign makes a key and its certificate, which is self-signed if there is no issuer.
func sign(template *x509.Certificate, issuer *signed) signed {
	key := orPanic(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	if issuer == nil {
		issuer = &signed{template, key}
	}
	template.NotBefore = time.Now().AddDate(-1, 0, 0)
	der := orPanic(x509.CreateCertificate(rand.Reader, template, issuer.certificate, &key.PublicKey, issuer.key))
	return signed{orPanic(x509.ParseCertificate(der)), key}
}

func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Certify returns, in PEM, a certificate for 127.0.0.1 and the DNS names, and its key.
func Certify(t testing.TB, commonName string, expires time.Time, names ...string) (cert, key string) {
	leaf := sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: commonName}, DNSNames: names, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: expires,
	}, &authority)
	der, err := x509.MarshalPKCS8PrivateKey(leaf.key)
	Must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: leaf.certificate.Raw})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}
