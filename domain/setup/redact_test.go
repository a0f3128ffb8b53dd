package setup

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRedactFindsAKeyWithinAnEncodedText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.StringMatching(`K[!-~]{7,60}`).Draw(t, "key")
		around := rapid.StringMatching(`[a-z: ]{0,40}`)
		whole := []byte(around.Draw(t, "before") + key + around.Draw(t, "after"))
		var escaped strings.Builder
		for _, c := range whole {
			fmt.Fprintf(&escaped, `\u%04X`, c)
		}
		r := NewRedactor(key)
		for _, echo := range []string{
			base64.StdEncoding.EncodeToString(whole), base64.RawURLEncoding.EncodeToString(whole), hex.EncodeToString(whole), escaped.String(),
		} {
			if got := r.Redact(echo); !strings.Contains(got, redacted) {
				t.Fatalf("%q became %q", echo, got)
			}
		}
	})
}

func TestRedactKnowsWhatCommonEncodersWrite(t *testing.T) {
	r := NewRedactor(`Q~a b!*'("@/=+<&`, "-----BEGIN KEY-----\r\nMIIEvQIBADAN\r\n-----END KEY-----")
	for encoder, echo := range map[string]string{
		"encodeURIComponent": `Q~a%20b!*'(%22%40%2F%3D%2B%3C%26`,
		"encodeURI":          `Q~a%20b!*'(%22@/=+%3C&`,
		"URLSearchParams":    `Q%7Ea+b%21*%27%28%22%40%2F%3D%2B%3C%26`,
		"urlencode":          `Q%7Ea+b%21%2A%27%28%22%40%2F%3D%2B%3C%26`,
		"quote":              `Q~a%20b%21%2A%27%28%22%40/%3D%2B%3C%26`,
		"UrlEncode":          `Q%7ea+b!*%27(%22%40%2f%3d%2b%3c%26`,
		"html.escape":        `Q~a b!*&#x27;(&quot;@/=+&lt;&amp;`,
		"htmlspecialchars":   `Q~a b!*&#039;(&quot;@/=+&lt;&amp;`,
		"html/template":      `Q~a b!*&#39;(&#34;@/=&#43;&lt;&amp;`,
		"one line of a log":  "MIIEvQIBADAN",
	} {
		if got := r.Redact(echo); got != redacted {
			t.Errorf("%s: %s", encoder, got)
		}
	}
}

func TestRedactJSONSeesAURLBehindEscapedSlashes(t *testing.T) {
	if got := NewRedactor("abc/def+ghi").RedactJSON([]byte(`{"next":"\/a?k=abc\/def%2Bghi"}`)); string(got) != `{"next":"/a?k=[redacted]"}` {
		t.Errorf("got %s", got)
	}
}

func TestTheSieveAgreesWithAPlainSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.StringMatching(`[ab]{8,50}`).Draw(t, "key")
		piece := rapid.OneOf(rapid.StringMatching(`[ab]{0,9}`), rapid.SampledFrom([]string{key, key[1:], key[:len(key)-1], strings.Repeat(".", 301)}))
		text := strings.Join(rapid.SliceOfN(piece, 0, 12).Draw(t, "pieces"), "")
		if got, want := Redact(text, key), strings.ReplaceAll(text, key, redacted); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestOnlyRealSecretsAreRedacted(t *testing.T) {
	for _, c := range []struct{ value, text, want string }{
		{"1", "DEBUG=1, page 1", ""},
		{"true", `{"ok":true}`, ""},
		{"Production", "Production is down; see production.log", ""},
		{"postgres", "postgres://postgres@db", ""},
		{"secret", "a secret", ""},
		{"120000", "120000 tokens", ""},
		{"hunter2", "hunter22 xhunter2", ""},
		{"hunter2", `hunter2 p=hunter2&q "a\nhunter2" %20hunter2`, `[redacted] p=[redacted]&q "a\n[redacted]" %20[redacted]`},
		{"swordfish", "xswordfishx", "x[redacted]x"},
		{base64.StdEncoding.EncodeToString([]byte("ada@example.com:t0ken-of-ada")), "ada@example.com, t0ken-of-ada", "ada@example.com, [redacted]"},
	} {
		if c.want == "" {
			c.want = c.text
		}
		if got := Redact(c.text, c.value); got != c.want {
			t.Errorf("with %q, %q became %q", c.value, c.text, got)
		}
	}
}

func BenchmarkRedactor(b *testing.B) {
	const key, letters = "ghp_16C7e42F292c6912E7710c838347Ae178B4a", `etaoin shrdlu gpcm ETAZ0123456789{}":,_`
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			NewRedactor(key)
		}
	})
	for _, size := range []int{100, 64 << 10} {
		r, random := NewRedactor(key), rand.New(rand.NewPCG(1, 2))
		text := bytes.Map(func(rune) rune { return rune(letters[random.IntN(len(letters))]) }, make([]byte, size))
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				r.Finds(text)
			}
		})
	}
}
