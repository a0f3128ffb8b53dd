package e2e

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

func TestF07OnePublicURLDrivesCallbacksLinksAndTheAllowedHost(t *testing.T) {
	const public = "https://plughost.example.com"
	h := start(t, "--public-url", "HTTPS://Plughost.Example.com:443/")
	h.Install(probe("p", signIn("account", nil), key("token")))
	// What a proxy on the same machine sends after it has ended TLS.
	proxied := h.RawMCP()
	proxied.Header.Set("Host", "plughost.example.com")
	proxied.Header.Set("Origin", public)

	refusal := proxied.OK("POST", "/mcp", ghostCall("1", `{"ghost_id":"p","tool":"echo"}`)).Text("result.content.0.text")
	harness.Parse(refusal).Expect(t, "setupUrl", public+"/setup/p")
	harness.Contains(t, h.CLI("open").Stdout, public+"/#signin=")
	redirect := h.NewProvider(authHost).Consent(proxied.OK("POST", "/v1/plugins/p/oauth/account/connect", nil).Text("openUrl"), ada)
	harness.Contains(t, redirect, public+"/callback?")
	proxied.Get(strings.TrimPrefix(redirect, public))
	proxied.Get("/v1/plugins/p").Expect(t, "needsSetup", "false")

	proxied.OK("PUT", "/v1/plugins/p/secrets/token", M{"value": secret})
	proxied.Header.Set("X-Forwarded-Proto", "http")
	proxied.Do("PUT", "/v1/plugins/p/secrets/token", M{"value": secret}).Fails(t, 403, "PERMISSION_DENIED")
	proxied.Header.Set("Host", "other.example.com")
	proxied.Do("GET", "/v1/plugins", nil).Fails(t, 403, "PERMISSION_DENIED")
}

func TestAPastedCallbackFinishesASignInOnce(t *testing.T) {
	h, _, call, card := startWaiting(t, probe("p", signIn("account", M{"redirectPort": harness.FreePort(t)})))
	provider := h.NewProvider(authHost)
	openURL := h.Run(card, "oauth_connect").Text("openUrl")
	paste := func(address string) harness.Reply { return h.Do("POST", "/v1/oauth/callback", M{"url": address}) }
	paste(openURL).Fails(t, 400, "INVALID_REQUEST").Says(t, "message", "not the address of a finished sign-in")

	redirect := provider.Consent(openURL, ada)
	paste(" "+strings.TrimPrefix(redirect, "http://")+"#_=_\r\n").Expect(t, "ok", "true")
	expectResumedOnce(t, h, call)
	paste(redirect).Fails(t, 409, "CONFLICT")
	h.AssertNoLeak(provider.Issued()...)
}

func TestSetupInATerminalTakesEveryKindOfRequirement(t *testing.T) {
	g := connecting("p", key("first"), key("second")).With(M{"cindy": M{"text": []string{"oneshot"}}})
	h, _, call, _ := startWaiting(t, g.Requiring([]any{"secret:first", "secret:second"}, []any{"connection:server"}, []any{regionSetting}))
	h.OK("PUT", "/v1/plugins/p/kv", `{"kept":9007199254740993}`)
	expectFailure(t, h.CLI("setup", "p"), "input ended")
	expectFailure(t, h.Piped("2\nnot ascii: é\n", "setup", "p"), "outside ASCII")

	done := h.Piped("2\r\n"+secret+"\r\ngit.example.com\n"+secret+"\neu\nlocal\nhttps://models.example.com/v1\n"+secret+"\nwriter\n\n\n", "setup", "p")
	expectOutput(t, done, "Probe p is set up.")
	harness.Contains(t, done.Stderr, "Label of second: sent only to api.example.com")
	expectEqual(t, "whether the key was printed", strings.Contains(done.Stdout+done.Stderr, secret), false)
	expectResumedOnce(t, h, call)
	h.Get("/v1/plugins/p/kv").Expect(t, "region", "eu", "kept", "9007199254740993")
	h.Get("/v1/plugins/p/secrets").Expect(t, "secrets.#.saved", "[false,true]")
}

func TestSetupInATerminalFollowsASignInToItsEnd(t *testing.T) {
	h := start(t)
	h.Install(probe("p", signIn("account", M{"clientId": nil})))
	provider := h.NewProvider(authHost)
	setUp := func(typed string, atLink func(link string, stdin io.Writer), flags ...string) (said string, failed bool) {
		command := h.Command(append([]string{"setup", "p"}, flags...)...)
		stdin, err := command.StdinPipe()
		harness.Must(t, err)
		stderr, err := command.StderrPipe()
		harness.Must(t, err)
		harness.Must(t, command.Start())
		fmt.Fprint(stdin, typed)
		for lines := bufio.NewScanner(stderr); lines.Scan(); said += lines.Text() {
			if strings.HasPrefix(lines.Text(), "https://"+authHost) {
				atLink(lines.Text(), stdin)
			}
		}
		return said, command.Wait() != nil
	}
	browse := func(link string, _ io.Writer) { provider.SignIn(link, ada) }

	said, _ := setUp("my-client\n\n", func(link string, _ io.Writer) { harness.Browse(provider.Consent(link, ada) + "&error=access_denied") })
	harness.Contains(t, said, "plughost: The sign-in was declined")
	_, failed := setUp("\n", func(link string, stdin io.Writer) { fmt.Fprintln(stdin, provider.Consent(link, ada)) })
	expectEqual(t, "whether a pasted sign-in failed", failed, false)
	h.Get("/v1/plugins/p/oauth").Expect(t, "oauth.0.clientCustom", "true", firstAccount+"label", ada)

	provider.Edit(func(_ string, reply M) { reply["scope"] = "read" })
	_, failed = setUp("", browse, "--again")
	expectEqual(t, "whether signing in again failed", failed, false)
	said, _ = setUp("", browse)
	harness.Contains(t, said, "still lacks write")
}

func TestAViewersLinkGivesAViewersToken(t *testing.T) {
	h := start(t)
	_, code, _ := strings.Cut(strings.TrimSpace(h.CLI("open", "--viewer").Stdout), "#signin=")
	viewer := h.As(h.As("").OK("POST", "/v1/sign-in", M{"code": code}).Expect(t, "role", "viewer").Text("token"))
	phone := viewer.Watch()
	h.Install(probe("p"))
	h.Call("p", "fetch", M{"url": "https://undeclared.example.com/"})
	h.OK("POST", "/v1/plugins/p/hosts", M{"host": "undeclared.example.com"})
	h.OK("POST", "/v1/plugins/p/disable", nil)
	phone.Next("plugin.changed", "reason", "disable")
	for _, event := range phone.All()[1:] {
		event.Expect(t, "type", "plugin.changed")
	}
}
