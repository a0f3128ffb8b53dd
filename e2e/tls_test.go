package e2e

import (
	"context"
	"crypto/tls"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"plughost/e2e/harness"
)

// startWithTLS names the pair in a configuration file, by relative paths. The host's clients then use HTTPS.
func startWithTLS(t *testing.T, expires time.Time, flags ...string) (h *harness.Host, certFile, keyFile string) {
	t.Helper()
	folder := t.TempDir()
	cert, key := harness.Certify(t, "first", expires)
	certFile, keyFile = putSetting(t, filepath.Join(folder, "cert.pem"), cert), putSetting(t, filepath.Join(folder, "key.pem"), key)
	config := putSetting(t, filepath.Join(folder, "host.toml"), "tls-cert = 'cert.pem'\ntls-key = 'key.pem'")
	h = start(t, append(flags, "--config", config)...)
	h.URL = h.Get("/v1/host").Says(t, "url", "https://127.0.0.1:").Text("url")
	return h, certFile, keyFile
}

func shakeHands(t *testing.T, h *harness.Host, edit func(*tls.Config)) (tls.ConnectionState, error) {
	t.Helper()
	config := harness.TrustHosts.Clone()
	edit(config)
	conn, err := (&tls.Dialer{Config: config}).DialContext(t.Context(), "tcp", strings.TrimPrefix(h.URL, "https://"))
	if err != nil {
		return tls.ConnectionState{}, err
	}
	defer conn.Close()
	return conn.(*tls.Conn).ConnectionState(), nil
}

func TestTheMainJobRunsOverTLS(t *testing.T) {
	h, _, _ := startWithTLS(t, time.Now().Add(time.Hour))
	h.Install(probe("p", key("token")))
	console, agent := h.Watch(), h.NewAgent(nil)
	call := agent.Begin("p", "fetch", getAPI)
	h.Paste(console.CardFor(call), secret).Expect(t, "ok", "true")
	call.Wait().Expect(t, "result.status", "200")
	expectEqual(t, "the header", expectRequests(t, h, apiHost, 1)[0].Header.Get("Authorization"), "Bearer "+secret)
	agent.ConnectMCP(oldRevision).Tool(context.Background(), "ghost_call", M{"ghost_id": "p", "tool": "echo"}).Expect(t, "ok", "true")

	// Neither trusts the certificate's authority.
	expectOutput(t, h.CLI("call", "p", "echo", `{"said":"hello"}`), "hello")
	startBridge(t, h.Command("mcp")).speak(oldRevision).expectEcho()
	expectOutput(t, h.CLI("open", "--print"), h.URL+"/#signin=")

	byName, browser := strings.Replace(h.URL, "127.0.0.1", "localhost", 1), h.As(h.Token)
	browser.Header = http.Header{"Host": {strings.TrimPrefix(byName, "https://")}, "Origin": {byName}}
	browser.Get("/v1/plugins")
	browser.Header.Set("Origin", strings.Replace(byName, "https", "http", 1))
	browser.Do("GET", "/v1/plugins", nil).Fails(t, 403, "PERMISSION_DENIED")
}

func TestPluginPagesWorkOverTLS(t *testing.T) {
	h, _, _ := startWithTLS(t, time.Now().Add(time.Hour), "--pages-domain", "pages.test")
	awaitHostLog(t, h, "does not cover", "pages.test")
	h.Install(echoingGhost("p"))
	page := openFramed(t, h, h.Client, "p")
	harness.Contains(t, page.origin(), "https://", ".pages.test:"+h.URL[strings.LastIndex(h.URL, ":")+1:])
	harness.Contains(t, page.load().Body, "<title>Settings")
	expectEqual(t, "the status", page.do("PUT", "/kv", M{"region": "eu"}).Status/100, 2)
	h.Get("/v1/plugins/p/kv").Says(t, "@this", `"eu"`)
	page.socket()
}

func TestARenewedCertificateIsServedWithoutARestart(t *testing.T) {
	h, certFile, keyFile := startWithTLS(t, time.Now().Add(time.Hour))
	expectServed := func(name string) {
		t.Helper()
		state, err := shakeHands(t, h, func(c *tls.Config) { c.NextProtos = []string{"h2", "http/1.1"} })
		harness.Must(t, err)
		expectEqual(t, "the certificate", state.PeerCertificates[0].Subject.CommonName, name)
		expectEqual(t, "the protocol", state.NegotiatedProtocol, "http/1.1")
	}
	cert, key := harness.Certify(t, "second", time.Now().Add(time.Hour))
	putSetting(t, certFile, cert)
	expectServed("first")
	expectServed("first")
	harness.Must(t, os.Remove(keyFile))
	expectServed("first")
	putSetting(t, keyFile, key)
	expectServed("second")

	cert, key = harness.Certify(t, "expired", time.Now().Add(-time.Hour))
	putSetting(t, certFile, cert)
	putSetting(t, keyFile, key)
	_, err := shakeHands(t, h, func(*tls.Config) {})
	expectEqual(t, "whether a client refuses it", err != nil, true)
	expectOutput(t, h.CLI("health"), "ready")
	awaitHostLog(t, h, "has expired")
	expectEqual(t, "the number of warnings", strings.Count(h.Log(), "previous certificate stays"), 2)
}

func TestFaultyTLSSettingsAreRefused(t *testing.T) {
	t.Parallel()
	h := harness.Unstarted(t)
	cert, key := harness.Certify(t, "one", time.Now().Add(time.Hour))
	_, otherKey := harness.Certify(t, "other", time.Now().Add(time.Hour))
	for name, text := range map[string]string{"cert": cert, "key": key, "other": otherKey} {
		putSetting(t, filepath.Join(h.Home(), name), text)
	}
	for flags, phrase := range map[string]string{
		"--tls-cert cert":                                          "both --tls-cert and --tls-key",
		"--tls-cert cert --tls-key absent":                         "read --tls-key: open absent",
		"--tls-cert cert --tls-key other":                          "does not match",
		"--tls-cert key --tls-key cert":                            "may have been switched",
		"--tls-cert cert --tls-key key --public-url http://a.test": "must start with https://",
	} {
		expectFailure(t, h.CLI(strings.Fields("serve --addr 127.0.0.1:0 "+flags)...), phrase)
	}
}
