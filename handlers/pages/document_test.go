package pages

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestInjectAddsOnceAheadOfThePageAndKeepsTheRest(t *testing.T) {
	const additions = "<!--added-->"
	pieces := func(texts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOf(rapid.SampledFrom(texts)), func(parts []string) string { return strings.Join(parts, "") })
	}
	rapid.Check(t, func(t *rapid.T) {
		opening := pieces("\uFEFF", "\r\n", "<!DOCTYPE html>", "<!-- <head> -->", `<HTML lang="a>b">`, "<head>").Draw(t, "opening")
		content := rapid.SampledFrom([]string{"<title>", "<SCRIPT>", "<p>", "</head>", "<meta charset=utf-8>"}).Draw(t, "first") +
			pieces("<head>", "</script>", "<A HREF='&amp;'>", "&lt;", "\x00", "\xff", "字", "<", "<!--", "<b c=\"", "\r").Draw(t, "rest")
		var got strings.Builder
		if err := inject(&got, strings.NewReader(opening+content), additions, "ws://socket"); err != nil || got.String() != opening+additions+content {
			t.Fatalf("got %q, %v", got.String(), err)
		}
	})
}

func TestAPagesOwnPolicyIsOpenedToItsSocketAndNothingElse(t *testing.T) {
	for policy, want := range map[string]string{
		"default-src 'none'; connect-src 'none';":      "default-src 'none';connect-src ws://s;",
		"CONNECT-SRC a.example; connect-src b.example": "connect-src a.example ws://s; connect-src b.example",
		"default-src 'self' a.example":                 "default-src 'self' a.example;connect-src 'self' a.example ws://s",
		"script-src 'self'":                            "script-src 'self'",
		"":                                             "",
	} {
		if got := withConnectSource(policy, "ws://s"); got != want {
			t.Errorf("%q became %q, want %q", policy, got, want)
		}
	}
}
