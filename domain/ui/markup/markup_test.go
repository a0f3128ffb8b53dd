package markup

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"pgregory.net/rapid"
)

var (
	own      = "cindy-media://blobs/" + strings.Repeat("a", 64) + ".png"
	foreign  = "cindy-media://blobs/" + strings.Repeat("b", 64) + ".png"
	withLink = Allowed{Links: true, Image: func(url string) bool { return url == own }}
)

func TestRebuild(t *testing.T) {
	const (
		layout = `display:grid;grid-template-columns:4px minmax(0,1fr);font-family:-apple-system,Arial;color:var(--text-secondary);` +
			`background:rgba(255,255,255,.6);-webkit-backdrop-filter:blur(14px);position:absolute;width:calc(100% - 2px);animation:slide 1.7s ease infinite;`
		slide = `@keyframes slide{0%{transform:translateX(-48px);opacity:0;}50%,to{opacity:1;}}`
	)
	for _, c := range []struct{ source, want string }{
		{`a &lt;b&gt; &amp; 你好<br>`, `a &lt;b&gt; &amp; 你好<br>`},
		{`<div id=x class=y onclick="go()"><blink>kept</blink><input><svg><text>gone</text></svg><script>gone</script></div>`, `<div>kept</div>`},
		{`</article><article data-ghost-card>x`, `x`},
		{`<p style="` + layout + `">x</p>`, `<p style="` + layout + `">x</p>`},
		{`<p style="position:fixed;--p:fixed;position:var(--p);behavior:x;COLOR: red !important;top:(;left:0">x</p>`, `<p style="--p:fixed;color:red;">x</p>`},
		{`<p style="background:url('` + own + `')">x</p>`, `<p style="background:url(&#39;` + own + `&#39;);">x</p>`},
		{`<p style="background:url(` + foreign + `);cursor:\75rl(//a.example);content:image-set('//a.example' 1x)">x</p>`, `<p>x</p>`},
		{`<img src="` + own + `" alt=A width=10 height=1e9><img src="` + foreign + `"><img src="https://a.example/a.png"><img>`, `<img src="` + own + `" alt="A" width="10">`},
		{`<a href="https://a.example/?a=1&amp;b" target=_top>x</a><a href="javascript:go()">y</a>`, `<a href="https://a.example/?a=1&amp;b">x</a><a>y</a>`},
		{`<b data-ghost-action="go:1" data-ghost-prompt="Why?">x</b><b data-ghost-action="a b">y</b>`, `<b data-ghost-action="go:1" data-ghost-prompt="Why?">x</b><b>y</b>`},
		{`<style>` + slide + `.row:hover{opacity:.7}</style>x`, `<style>` + slide + `</style>x`},
		{`x<style>@import "//a.example"; @font-face{src:url(//a.example)} ~ p, li > b:hover {color:red; i{top:0}}</style>`,
			`<style>[data-ghost-card] li>b:hover{color:red;}</style>x`},
		{`<style>@media (prefers-color-scheme: dark) { p { color: white</style>x`,
			`<style>@media(prefers-color-scheme:dark){[data-ghost-card] p{color:white;}}</style>x`},
	} {
		if got := Rebuild(c.source, withLink); got != boxStart+c.want+boxEnd {
			t.Errorf("%s\n got %s\nwant %s", c.source, strings.TrimPrefix(got, boxStart), c.want+boxEnd)
		}
	}
}

// The generated cards are well formed enough to get far, and are then damaged.
var (
	addresses = []string{own, foreign, "https://out.example/a", "//out.example", "javascript:go()", " java\tscript:go()", "data:text/html,out.example"}
	noise     = []string{"<", ">", `"`, "'", "/", `\`, "(", ")", "{", "}", ";", "/*", "*/", "<!--", "-->", "\x00", "\n", "&#34;", "&lt;", "</style>", "</article>", "</div>", "<style>", "<svg>"}
	tags      = strings.Fields("div p a img button table td li b script style svg math iframe noscript textarea xmp plaintext form base link meta article")
)

func drawDeclaration(t *rapid.T) string {
	address := rapid.SampledFrom(addresses).Draw(t, "address")
	return rapid.SampledFrom([]string{"background", "content", "position", "--x", "color", "cursor"}).Draw(t, "property") + ":" +
		rapid.SampledFrom([]string{
			"red", "fixed", "var(--x)", "url(" + address + ")", "URL( '" + address + "' )", `\75rl(` + address + ")", "u/**/rl(" + address + ")",
			"image-set('" + address + "' 1x)", "var(--y,url(" + address + "))", "'</style><script>go()</script>'", "expression(go())",
		}).Draw(t, "value") + ";"
}

func drawPiece(t *rapid.T) string {
	if rapid.IntRange(0, 3).Draw(t, "kind") == 0 {
		head := rapid.SampledFrom([]string{"p{", "*{", "~ p{", "p,body{", "@media print{p{", "@keyframes k{to{", "@font-face{", "@import '//out.example';p{"})
		return "<style>" + head.Draw(t, "head") + drawDeclaration(t) + drawDeclaration(t) + "}</style>"
	}
	tag := rapid.SampledFrom(tags).Draw(t, "tag")
	attribute := rapid.SampledFrom(strings.Fields("src href srcset onclick onerror background formaction data-ghost-link class")).Draw(t, "attribute")
	return "<" + tag + " " + attribute + `="` + rapid.SampledFrom(addresses).Draw(t, "address") + `" style="` + drawDeclaration(t) + `">text` +
		rapid.SampledFrom([]string{"", "</" + tag + ">"}).Draw(t, "end")
}

func TestNoInputYieldsScriptHandlersOrOutsideAddresses(t *testing.T) {
	escape := regexp.MustCompile(`(?i)[\\<]|url\(|image-set\(|expression\(|@import|@font|(^|[;{])position:(fixed|var)`)
	inert := regexp.MustCompile(`url\(['"]?` + own + `['"]?\)|'[^'\\<\n]*'|"[^"\\<\n]*"`)
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.Custom(drawPiece), 1, 12).Draw(t, "pieces"), "")
		for _, damage := range rapid.SliceOfN(rapid.SampledFrom(noise), 0, 6).Draw(t, "noise") {
			at := rapid.IntRange(0, len(source)).Draw(t, "at")
			source = source[:at] + damage + source[at:]
		}
		allowed := Allowed{Links: rapid.Bool().Draw(t, "links"), Image: withLink.Image}
		card := Rebuild(source, allowed)
		roots, err := html.ParseFragment(strings.NewReader(card), &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div})
		if err != nil || len(roots) > 1 {
			t.Fatalf("%d roots (%v) in %s", len(roots), err, card)
		}
		for _, root := range roots {
			for node := range root.Descendants() {
				safe := node.Type == html.TextNode || slices.Contains(strings.Fields("div p a img button table tbody tr td li b i u s style"), node.Data)
				if node.Type == html.TextNode && node.Parent.Data == "style" {
					safe = !escape.MatchString(inert.ReplaceAllString(node.Data, ""))
				}
				for _, a := range node.Attr {
					switch a.Key {
					case "style":
						safe = safe && !escape.MatchString(inert.ReplaceAllString(a.Val, ""))
					case "src":
						safe = safe && a.Val == own
					case "href", linkAttribute:
						safe = safe && allowed.Links && strings.HasPrefix(a.Val, "https://")
					default:
						safe = false
					}
				}
				if !safe {
					t.Fatalf("%q %v is left in %s", node.Data, node.Attr, card)
				}
			}
		}
	})
}

func BenchmarkRebuild(b *testing.B) {
	const row = `<div style="display:grid;gap:12px;min-height:44px;color:#202124"><span style="width:4px;background:#4f9d3a"></span>Stand-up</div>`
	for name, source := range map[string]string{"1KiB": strings.Repeat(row, 8), "32KiB": strings.Repeat(row, 32<<10/len(row))} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Rebuild(source, withLink)
			}
		})
	}
}
