package theme_test

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"plughost/domain/theme"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestOnlyColoursOfTheRootAreKept(t *testing.T) {
	got, err := theme.Sanitize([]byte("\ufeff" + `/* no @import, no url(https://example.com) */
		:root[data-theme="dark"], .card {
			--ds-accent: #8fb4ff !important; --Link: color-mix(in srgb, var(--ds-accent) 40%, white); background: Navy;
			display: none; --font: Wingdings; --label: "Deny"; --mark: url(data:image/png;base64,AA==);
			--shadow: rgb(0 0 0) 0 0 0 calc(9999px); --radius: var(--none, 9999px);
			.card { color: red }
		}
		.card, :root .card, :root::after { color: red; content: "Allow" }
		@media print { :root { --ds-error: red } }
		@font-face { font-family: Inter }
		body { color: var(--ds-accent) }`))
	want := `:root[data-theme="dark"] {
  --ds-accent: #8fb4ff;
  --Link: color-mix(in srgb, var(--ds-accent) 40%, white);
  background: Navy;
}
body {
  color: var(--ds-accent);
}
`
	if got != want || err != nil {
		t.Fatalf("got %v\n%s", err, got)
	}
}

func TestAThemeThatLoadsOrRunsIsRefused(t *testing.T) {
	for _, active := range []string{
		`@import "a.css";`, `@IMPORT url(a.css);`, `@\69mport "a.css";`, `a{background:url(//example.com/a)}`, `a{background:URL( "a" )}`,
		`a{background:\75rl(a)}`, `a{background:u\72l("a")}`, `a{background:-webkit-image-set("a" 1x)}`, `a{width:expression(1)}`,
		`a{background:url(a"b)}`, `</style><script>`, `<!--`, `a{--x:javascript:1}`,
	} {
		if _, err := theme.Sanitize([]byte(":root{--a:red}" + active)); err == nil || !strings.Contains(err.Error(), "load or run") {
			t.Errorf("%s: %v", active, err)
		}
	}
	for sheet, cause := range map[string]string{"": "no colour", "a{color:red}": "no colour", strings.Repeat(" ", 256<<10+1): "256 KiB"} {
		if _, err := theme.Sanitize([]byte(sheet)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.20q: %v", sheet, err)
		}
	}
}

func TestWhateverIsKeptIsPlainAndStable(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		":root{", "body{", ".card{", "@media x{", "}", "{", ";", "--a:", "color:", "--b:red;", "red", "#fff", "rgb(", "var(--a)", "(", ")",
		"0", " ", ",", `"`, `\`, "/*", "*/", "url(data:a)", "!important", "\n", "[", "]", "\x00",
	})
	plain := regexp.MustCompile(`^((:root|body)(, (:root|body))* \{\n(  (--[\w-]+|color): [^{};"\\@!<:]+;\n)+\}\n)+$`)
	rapid.Check(t, func(t *rapid.T) {
		kept, err := theme.Sanitize([]byte(":root{--z:red;" + strings.Join(rapid.SliceOfN(pieces, 0, 30).Draw(t, "pieces"), "")))
		if err != nil {
			return
		}
		if again, err := theme.Sanitize([]byte(kept)); !plain.MatchString(kept) || again != kept {
			t.Fatalf("kept %q, then %q, %v", kept, again, err)
		}
	})
}
