package egress

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"code.dny.dev/ssrf"

	"plughost/domain/broker"
)

func TestNamesOfPrivateHosts(t *testing.T) {
	client := New("test")
	for host, private := range map[string]bool{
		"localhost": true, "LOCALHOST.": true, "a.localhost": true, "127.0.0.1": true, "127.1": true, "0x7f.1": true,
		"10.1.2.3": true, "::1": true, "::ffff:127.0.0.1": true, "fe80::1": true, "": true,
		"example.com": false, "163.com": false, "localhost.example.com": false,
	} {
		if got := client.namesPrivateHost(host); got != private {
			t.Errorf("%q: private is %v", host, got)
		}
	}
}

func TestALoopbackServerIsNeverReached(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") }))
	defer server.Close()
	client := New("test")
	address, _ := url.Parse(server.URL)
	if _, err := client.Send(context.Background(), broker.Request{Method: "GET", URL: address}); err == nil || !strings.Contains(err.Error(), "private") {
		t.Errorf("by name: %v", err)
	}

	// A public name that resolves to it passes the first check, and is stopped when it is dialled.
	transports, err := client.transports()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := transports.direct.DialContext(context.Background(), "tcp", address.Host); !errors.Is(err, ssrf.ErrProhibitedIP) {
		t.Errorf("at dial time: %v", err)
	}
}
