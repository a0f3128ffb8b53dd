package pglink

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"time"

	"plughost/domain/cluster"
)

// mutualTLS serves both ends. Every node derives the same authority from the vault key and certifies its own name with
// it, so a connection proves that the other end has the vault key, and that it is the node that was meant.
func mutualTLS(secret []byte, self cluster.Node) (*tls.Config, error) {
	seed, err := deriveKey(secret, nil, "node authority")
	if err != nil {
		return nil, err
	}
	authorityKey := ed25519.NewKeyFromSeed(seed)
	certify := func(template, issuer *x509.Certificate, key ed25519.PrivateKey) (*x509.Certificate, error) {
		// They last as long as the key, whatever the nodes' clocks say.
		template.NotBefore, template.NotAfter = time.Unix(0, 0), time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC)
		der, err := x509.CreateCertificate(rand.Reader, template, issuer, key.Public(), authorityKey)
		if err != nil {
			return nil, err
		}
		return x509.ParseCertificate(der)
	}
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "plughost nodes"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	if authority, err = certify(authority, authority, authorityKey); err != nil {
		return nil, err
	}
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	own, err := certify(&x509.Certificate{DNSNames: []string{string(self)}}, authority, key)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(authority)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{{Certificate: [][]byte{own.Raw}, PrivateKey: key}},
		RootCAs: trusted, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert,
	}, nil
}
