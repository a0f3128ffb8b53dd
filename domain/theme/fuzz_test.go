package theme_test

import (
	"regexp"
	"strings"
	"testing"

	"plughost/domain/theme"
)

func FuzzOnlyPlainColoursAreKept(f *testing.F) {
	for _, seed := range []string{
		`:root[data-theme="dark"], .card { --a: #8fb4ff !important; --b: color-mix(in srgb, var(--a) 40%, white); background: Navy; .x { color: red } }`,
		`body{color:rgb(0 0 0/calc(1*.5));--c:url(data:a)}@media print{:root{--d:red}}`, `html{--a:rgb(0/*)*/);--b:rgb(1) 0 rgb(2);--c:\72 ed;--d:red`,
		`:root{--a:rgb(0 / * 0);--b:rgb(/**/0)}`, `@\69mport "a";`, `:root{--a:red}</style>`,
	} {
		f.Add([]byte(seed))
	}
	const selector = `(:root|html|body|\[data-[^\]\\{}]+\])+`
	plain := regexp.MustCompile(`^(` + selector + `(, ` + selector + `)* \{\n(  (--[\w-]+|[a-z-]*color|background): [^{};"'\\@!<:\[\]]+;\n)+\}\n)+$`)
	loads := regexp.MustCompile(`(?i)/\*|(url|src|image|image-set|expression|attr)\(`)
	f.Fuzz(func(t *testing.T, sheet []byte) {
		kept, err := theme.Sanitize(sheet)
		if err != nil {
			return
		}
		if !plain.MatchString(kept) || loads.MatchString(kept) || strings.Count(kept, "(") != strings.Count(kept, ")") || len(kept) > 3*len(sheet) {
			t.Fatalf("kept %q", kept)
		}
	})
}
