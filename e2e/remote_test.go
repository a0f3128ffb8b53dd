package e2e

import (
	"bufio"
	"fmt"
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

func TestSetupInATerminalSignsInByBrowserOrByPasting(t *testing.T) {
	h := start(t)
	provider := h.NewProvider(authHost)
	for _, how := range []string{"browser", "pasted"} {
		h.Install(probe(how, signIn("account", M{"clientId": nil})))
		command := h.Command("setup", how)
		stdin, err := command.StdinPipe()
		harness.Must(t, err)
		stderr, err := command.StderrPipe()
		harness.Must(t, err)
		harness.Must(t, command.Start())
		fmt.Fprint(stdin, "my-client\n\n")
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			switch line := lines.Text(); {
			case !strings.HasPrefix(line, "https://"+authHost):
			case how == "browser":
				provider.SignIn(line, ada)
			default:
				fmt.Fprintln(stdin, provider.Consent(line, ada))
			}
		}
		harness.Must(t, command.Wait())
		h.Get("/v1/plugins/"+how+"/oauth").Expect(t, "oauth.0.clientCustom", "true", firstAccount+"label", ada)
	}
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
