package e2e

import (
	"strings"
	"testing"
	"time"

	"plughost/e2e/harness"
)

func pairingLink(h *harness.Host) (link harness.Reply, code string) {
	link = h.OK("POST", "/v1/sign-in-links", M{"role": "viewer"})
	_, code, _ = strings.Cut(link.Text("url"), "#signin=")
	return link, code
}

func TestPairingIsAnnouncedAndSigningOutRevokes(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h := start(t)
	console, nobody := h.Watch(), h.As("")
	cancelled, cancelledCode := pairingLink(h)
	link, code := pairingLink(h)
	if !link.Get("expiresAt").Time().After(time.Now()) {
		t.Fatalf("the link has expired already: %s", link.Text("expiresAt"))
	}
	h.OK("DELETE", "/v1/sign-in-links/"+cancelled.Text("id"), nil)
	nobody.Do("POST", "/v1/sign-in", M{"code": cancelledCode}).Fails(t, 401, "UNAUTHORIZED")
	nobody.Do("POST", "/v1/sign-in", M{"code": link.Text("id")}).Fails(t, 401, "UNAUTHORIZED")
	nobody.Do("POST", "/v1/sign-in", M{"code": code, "name": strings.Repeat("x", 101)}).Fails(t, 400, "INVALID_REQUEST")

	issued := nobody.OK("POST", "/v1/sign-in", M{"code": code, "name": "Ada's phone"}).Expect(t, "role", "viewer", "name", "Ada's phone")
	console.Next("tokens.changed").Expect(t, "tokenId", issued.Text("id"), "signInLinkId", link.Text("id"))
	nobody.Do("POST", "/v1/sign-in", M{"code": code}).Fails(t, 401, "UNAUTHORIZED")

	phone := h.As(issued.Text("token"))
	phone.Do("DELETE", "/v1/sign-in-links/"+link.Text("id"), nil).Fails(t, 403, "PERMISSION_DENIED")
	phone.OK("POST", "/v1/sign-out", nil)
	console.Next("tokens.changed").Expect(t, "tokenId", issued.Text("id"), "signInLinkId", "")
	phone.Do("GET", "/v1/host", nil).Fails(t, 401, "UNAUTHORIZED")
	h.Do("POST", "/v1/sign-out", nil).Fails(t, 409, "CONFLICT")
	h.Get("/v1/tokens").Expect(t, "tokens.#", "1", "tokens.0.commandLine", "true")
	h.Get("/v1/host").Expect(t, "deviceUrls", "")
}

func TestTheOldestOfTooManySignInLinksEnds(t *testing.T) {
	h := start(t)
	var codes []string
	for range 101 {
		_, code := pairingLink(h)
		codes = append(codes, code)
	}
	h.As("").Do("POST", "/v1/sign-in", M{"code": codes[0]}).Fails(t, 401, "UNAUTHORIZED")
	h.As("").OK("POST", "/v1/sign-in", M{"code": codes[1]}).Expect(t, "name", "browser")
}

func TestOnlyAnOwnerLearnsHowToReachTheHost(t *testing.T) {
	h := start(t, "--public-url", "https://plughost.example")
	h.Get("/v1/host").Expect(t, "deviceUrls", `["https://plughost.example"]`)
	for _, other := range []*harness.Client{h.NewViewer(), h.NewAgent(nil)} {
		other.Get("/v1/host").Expect(t, "deviceUrls", "")
		other.Do("GET", "/v1/clients", nil).Fails(t, 403, "PERMISSION_DENIED")
	}
}

func TestClientEntriesAreThoseThatConnectPrints(t *testing.T) {
	h := start(t)
	clients := h.Get("/v1/clients").Expect(t, "clients.#.name", `["claude-code","claude-desktop","codex","cursor","vscode"]`)
	for _, client := range clients.Get("clients").Array() {
		expectEqual(t, "the entry", client.Get("entry").Str, h.CLI("connect", client.Get("name").Str, "--print").Stdout)
		harness.Contains(t, client.Get("file").Str, h.Home())
	}
}
