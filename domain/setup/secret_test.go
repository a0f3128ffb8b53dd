package setup

import (
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/net/http/httpguts"
	"pgregory.net/rapid"
)

var (
	anyKey  = rapid.StringMatching(`[!-~][ -~]{10,40}[!-~]`)
	padding = rapid.StringOf(rapid.RuneFrom([]rune(" \t\r\n\u00a0\u200b\u200d\u2060\ufeff\u3000")))
)

func TestPaddingNeverChangesAKey(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key := anyKey.Draw(t, "key")
		if got, err := cleanPasted(padding.Draw(t, "before")+key+padding.Draw(t, "after"), true); got != key {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestAPastedValueFitsAHeaderOrIsRefusedUnrepeated(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const marker = "k3y-m4rk"
		value, err := cleanPasted(rapid.String().Draw(t, "before")+marker+rapid.String().Draw(t, "after"), true)
		if err != nil && strings.Contains(err.Error(), marker) {
			t.Fatalf("the error repeats the value: %v", err)
		}
		if err == nil && !httpguts.ValidHeaderFieldValue(value) {
			t.Fatalf("%q cannot go in a header", value)
		}
	})
}

func TestRedactFindsAKeyAsServicesEchoIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key := anyKey.Draw(t, "key")
		quoted, _ := json.Marshal(key)
		for echo, want := range map[string]string{"«" + key + "»": "«[redacted]»", string(quoted): `"[redacted]"`, url.QueryEscape(key): "[redacted]"} {
			if got := Redact(echo, key); got != want {
				t.Fatalf("%q became %q", echo, got)
			}
		}
	})
	if got := Redact("page 1 of 12", "1"); got != "page 1 of 12" {
		t.Errorf("a short value mangled ordinary text: %q", got)
	}
}
