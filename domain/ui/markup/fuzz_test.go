package markup

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func FuzzACardStaysInertAndInItsBox(f *testing.F) {
	for _, seed := range []string{
		`<div style="color:red;position:fixed;background:url('` + own + `')" onclick="go()"><img src="` + own + `"><img src="` + foreign + `">a &lt;b&gt;</div>`,
		`<style>@media print{p,~ p{content:'</style><script>go()</script>';--x:\75rl(a)}}@keyframes k{to{top:0}}</style><a href="javascript:go()">x</a>`,
		`</article><table><td><button data-ghost-action="go" data-ghost-link="https://a.example"><svg><style><img src=x onerror=go()></style></svg>`,
		`<style>p{content:"a}b{";top:calc(1/ *2)}</style><noscript><p title="</noscript><base href=//a.example>">x<plaintext>`,
	} {
		f.Add(seed, true)
	}
	elements := strings.Fields(`div span p h1 h2 h3 h4 ul ol li strong em b i u s small br hr img figure figcaption blockquote code pre
		table thead tbody tr td th section header footer button a style`)
	harmless := append(strings.Fields("aria-label alt width height colspan rowspan disabled"), actionAttribute, promptAttribute)
	inert := regexp.MustCompile(`url\(['"]?` + own + `['"]?\)|'[^'\\<\n\r\f]*'|"[^"\\<\n\r\f]*"`)
	escape := regexp.MustCompile(`(?i)[\\<"']|/\*|url\(|image-set\(|expression\(|@import|@font|(^|[;{])position:(fixed|sticky|var)`)
	web := regexp.MustCompile(`^(?i:https?)://`)
	f.Fuzz(func(t *testing.T, source string, links bool) {
		card := Rebuild(source, Allowed{Links: links, Image: withLink.Image})
		roots, err := html.ParseFragment(strings.NewReader(card), &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div})
		if err != nil || card == "" {
			return // The reference gives up on deep nesting.
		}
		if len(roots) != 1 || len(card) > 20*len(source)+len(boxStart+boxEnd) {
			t.Fatalf("%d roots in %q", len(roots), card)
		}
		for node := range roots[0].Descendants() {
			safe := node.Type == html.TextNode || (node.Type == html.ElementNode && slices.Contains(elements, node.Data))
			if node.Type == html.TextNode && node.Parent.Data == "style" {
				safe = !escape.MatchString(inert.ReplaceAllString(node.Data, "_"))
			}
			for _, a := range node.Attr {
				switch a.Key {
				case "style":
					safe = safe && !escape.MatchString(inert.ReplaceAllString(a.Val, "_"))
				case "src":
					safe = safe && a.Val == own
				case "href", linkAttribute:
					safe = safe && links && web.MatchString(a.Val)
				default:
					safe = safe && slices.Contains(harmless, a.Key)
				}
			}
			if !safe {
				t.Fatalf("%q %q is left in %q", node.Data, node.Attr, card)
			}
		}
	})
}
