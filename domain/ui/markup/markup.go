// Package markup rebuilds a plugin's HTML into a card that runs nothing, loads nothing from
// outside and paints only within its own box.
package markup

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"golang.org/x/net/html"
)

const (
	actionAttribute = "data-ghost-action"
	promptAttribute = "data-ghost-prompt"
	linkAttribute   = "data-ghost-link"

	// A card's own markup can neither close nor select its box: the tag is not on the allowlist, and
	// every selector is put below boxSelector. Paint containment clips whatever is moved out of it.
	boxStart    = `<article data-ghost-card="" style="contain:paint;min-height:100%">`
	boxEnd      = `</article>`
	boxSelector = `[data-ghost-card]`
)

// Allowed is what one plugin's cards may refer to.
type Allowed struct {
	// Links keeps http(s) links.
	Links bool
	// Image reports whether the plugin may show the image at a cindy-media URL.
	Image func(url string) bool
}

var imageURL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^cindy-media://blobs/[0-9a-f]{64}\.(png|jpe?g|gif|webp)$`)
})

func (a Allowed) image(url string) bool { return imageURL().MatchString(url) && a.Image(url) }

var allowlist = sync.OnceValue(func() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	p.AllowNoAttrs().OnElements(strings.Fields(`div span p h1 h2 h3 h4 ul ol li strong em b i u s small br hr img figure
		figcaption blockquote code pre table thead tbody tr td th section header footer button a`)...)
	p.SkipElementsContent("svg", "math", "template", "select", "textarea", "xmp")

	link := regexp.MustCompile(`^(?i:https?)://[^\x00-\x20\x7f]+$`)
	p.AllowAttrs("style").Globally() // rebuilt by restrict, with the rules that style sheets get too
	p.AllowAttrs(actionAttribute).Matching(regexp.MustCompile(`^[A-Za-z0-9_:-]{1,128}$`)).Globally()
	p.AllowAttrs(promptAttribute, "aria-label").Matching(regexp.MustCompile(`^.{0,128}$`)).Globally()
	p.AllowAttrs(linkAttribute).Matching(link).Globally()
	p.AllowAttrs("href").Matching(link).OnElements("a")
	p.AllowAttrs("src", "alt").OnElements("img")
	p.AllowAttrs("width", "height").Matching(regexp.MustCompile(`^\d{1,4}$`)).OnElements("img")
	p.AllowAttrs("colspan", "rowspan").Matching(regexp.MustCompile(`^\d{1,2}$`)).OnElements("td", "th")
	p.AllowAttrs("disabled").OnElements("button")
	return p
})

// Rebuild returns the card's HTML, or "" if nothing of the source is left. It builds no tree, whose
// size misnested tags would make quadratic.
func Rebuild(source string, allowed Allowed) string {
	var body strings.Builder
	for token := range tokens(allowlist().Sanitize(source)) {
		if token.Type != html.TextToken && token.Type != html.EndTagToken {
			token.Attr = allowed.restrict(token.Attr)
			if token.Data == "img" && !has(token, "src") {
				continue
			}
		}
		body.WriteString(token.String())
	}
	if strings.TrimSpace(body.String()) == "" {
		return ""
	}
	return boxStart + allowed.styleElement(source) + body.String() + boxEnd
}

// restrict applies what the allowlist cannot know: the style rules, and what this plugin may refer to.
func (a Allowed) restrict(attributes []html.Attribute) (kept []html.Attribute) {
	for _, attribute := range attributes {
		keep := true
		switch attribute.Key {
		case "style":
			attribute.Val = a.inlineStyle(attribute.Val)
			keep = attribute.Val != ""
		case "src":
			keep = a.image(attribute.Val)
		case "href", linkAttribute:
			keep = a.Links
		}
		if keep {
			kept = append(kept, attribute)
		}
	}
	return kept
}

// styleElement merges the source's style elements, which bluemonday can only drop or pass on unread.
func (a Allowed) styleElement(source string) string {
	var rules strings.Builder
	inStyle := false
	for token := range tokens(source) {
		if inStyle && token.Type == html.TextToken {
			rules.WriteString(a.styleSheet(token.Data))
		}
		inStyle = token.Type == html.StartTagToken && token.Data == "style"
	}
	if rules.Len() == 0 {
		return ""
	}
	return "<style>" + rules.String() + "</style>"
}

// Offers reports whether a rebuilt card has an enabled element with that action, and whether one such asks for text.
func Offers(card, actionID string) (offered, takesPrompt bool) {
	for token := range tokens(card) {
		if slices.Contains(token.Attr, html.Attribute{Key: actionAttribute, Val: actionID}) && !has(token, "disabled") {
			offered, takesPrompt = true, takesPrompt || has(token, promptAttribute)
		}
	}
	return offered, takesPrompt
}

func tokens(source string) iter.Seq[html.Token] {
	return func(yield func(html.Token) bool) {
		tokenizer := html.NewTokenizer(strings.NewReader(source))
		for tokenizer.Next() != html.ErrorToken {
			if !yield(tokenizer.Token()) {
				return
			}
		}
	}
}

func has(token html.Token, key string) bool {
	return slices.ContainsFunc(token.Attr, func(a html.Attribute) bool { return a.Key == key })
}
