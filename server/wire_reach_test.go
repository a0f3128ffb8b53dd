package server

import (
	"cmp"
	"net/netip"
	"slices"
	"testing"

	"plughost/handlers/edge"
)

func TestDeviceURLs(t *testing.T) {
	interfaces := func() (all []netip.Addr) {
		for _, text := range []string{"127.0.0.1", "::1", "192.0.2.7", "fe80::1", "2001:db8::7", "169.254.3.4", "198.51.100.2"} {
			all = append(all, netip.MustParseAddr(text))
		}
		return all
	}
	everyInterface := []string{"http://192.0.2.7:7466", "http://198.51.100.2:7466"}
	for _, test := range []struct {
		addr, publicURL string
		want            []string
	}{
		{"127.0.0.1:7466", "", nil},
		{"[::1]:7466", "", nil},
		{"0.0.0.0:7466", "", everyInterface},
		{"[::]:7466", "", everyInterface},
		{"0.0.0.0:80", "", []string{"http://192.0.2.7", "http://198.51.100.2"}},
		{"192.0.2.7:7466", "", []string{"http://192.0.2.7:7466"}},
		{"127.0.0.1:7466", "https://plughost.example", []string{"https://plughost.example"}},
		// A container's own addresses are of no use outside it.
		{"0.0.0.0:7466", "http://localhost:8080", nil},
	} {
		public, err := parsePublicURL(cmp.Or(test.publicURL, localURL("http", netip.MustParseAddrPort(test.addr))))
		if err != nil {
			t.Fatal(err)
		}
		h := &Host{config: Config{Addr: test.addr, PublicURL: test.publicURL}, services: services{edge: &edge.Edge{PublicURL: public}}}
		if got := h.reach().deviceURLs(interfaces); !slices.Equal(got, test.want) {
			t.Errorf("on %s with the public URL %q: got %v, want %v", test.addr, test.publicURL, got, test.want)
		}
	}
}
