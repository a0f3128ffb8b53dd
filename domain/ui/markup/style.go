package markup

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tdewolff/parse/v2/css"

	"plughost/domain/stylesheet"
)

// propertyFamilies are the first words of the properties that a card may set, so "border" stands for
// "border-top-color" too. The empty one is that of custom properties.
var propertyFamilies = []string{
	"", "align", "animation", "appearance", "aspect", "backdrop", "background", "border", "bottom", "box", "clear", "clip", "color",
	"column", "columns", "content", "cursor", "direction", "display", "filter", "flex", "float", "font", "gap", "grid", "height",
	"hyphens", "inset", "justify", "left", "letter", "line", "list", "margin", "max", "min", "object", "opacity", "order", "outline",
	"overflow", "padding", "place", "pointer", "position", "right", "rotate", "row", "scale", "table", "text", "top", "transform",
	"transition", "translate", "user", "vertical", "visibility", "white", "width", "word", "z",
}

// functions only compute. Those that take an address as a string, such as image-set, are not among them.
var functions = []string{
	"var", "calc", "min", "max", "clamp", "minmax", "repeat", "fit-content", "cubic-bezier", "steps",
	"rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color-mix", "light-dark",
	"linear-gradient", "radial-gradient", "conic-gradient", "repeating-linear-gradient", "repeating-radial-gradient",
	"translate", "translatex", "translatey", "translate3d", "scale", "scalex", "scaley", "rotate", "skew", "skewx", "skewy", "matrix",
	"blur", "brightness", "contrast", "drop-shadow", "grayscale", "invert", "opacity", "saturate", "sepia", "circle", "inset", "polygon",
}

// positions leaves out those that follow the window instead of the card.
var positions = []string{"static", "relative", "absolute"}

type grammars struct{ property, keyframes, keyframe, media, selector *regexp.Regexp }

var grammar = sync.OnceValue(func() grammars {
	const simple = `(\*|[a-z][a-z0-9]*|::?[a-z-]+(\([a-z0-9+ -]+\))?|\[[a-z-]+(="[\w:-]*")?\])`
	return grammars{
		property:  regexp.MustCompile(`^(?:-webkit-)?([a-z]*)[\w-]*$`),
		keyframes: regexp.MustCompile(`^@keyframes [\w-]+$`),
		keyframe:  regexp.MustCompile(`^(from|to|[\d.]+%)$`),
		media:     regexp.MustCompile(`^@media([ ,]?([a-z]+|\([\w:. -]+\)))+$`),
		selector:  regexp.MustCompile(`^` + simple + `([ >+~]*` + simple + `)*$`),
	}
})

// inlineStyle returns the allowed declarations of a style attribute.
func (a Allowed) inlineStyle(source string) string {
	var kept strings.Builder
	stylesheet.Walk(source, true, func(kind css.GrammarType, name, value string) {
		if kind == css.DeclarationGrammar || kind == css.CustomPropertyGrammar {
			kept.WriteString(a.declaration(name, value))
		}
	})
	return kept.String()
}

// block is what a pair of braces in a style sheet holds.
type block int

const (
	dropped block = iota
	rules
	keyframes
	declarations
)

// styleSheet returns the allowed rules, media queries and keyframes of a style element.
func (a Allowed) styleSheet(source string) string {
	var kept strings.Builder
	open := []block{rules}
	closeBlock := func() {
		if open[len(open)-1] != dropped {
			kept.WriteByte('}')
		}
		open = open[:len(open)-1]
	}
	stylesheet.Walk(source, false, func(kind css.GrammarType, name, value string) {
		switch within := open[len(open)-1]; kind {
		case css.BeginAtRuleGrammar, css.BeginRulesetGrammar:
			head, holds := blockHead(within, name+value)
			if open = append(open, holds); holds != dropped {
				kept.WriteString(head + "{")
			}
		case css.EndAtRuleGrammar, css.EndRulesetGrammar:
			if len(open) > 1 {
				closeBlock()
			}
		case css.DeclarationGrammar, css.CustomPropertyGrammar:
			if within == declarations {
				kept.WriteString(a.declaration(name, value))
			}
		default:
		}
	})
	for len(open) > 1 {
		closeBlock()
	}
	return kept.String()
}

// blockHead returns what to write before a block's brace, and what the block may hold.
func blockHead(within block, head string) (string, block) {
	switch g := grammar(); {
	case within == rules && g.keyframes.MatchString(head):
		return head, keyframes
	case within == rules && g.media.MatchString(head):
		return head, rules
	case within == rules:
		head = selectors(head, g.selector, boxSelector+" ")
	case within == keyframes:
		head = selectors(head, g.keyframe, "")
	default:
		head = ""
	}
	if head == "" {
		return "", dropped
	}
	return head, declarations
}

func selectors(list string, allowed *regexp.Regexp, prefix string) string {
	var kept []string
	for selector := range strings.SplitSeq(list, ",") {
		if allowed.MatchString(selector) {
			kept = append(kept, prefix+selector)
		}
	}
	return strings.Join(kept, ",")
}

// declaration returns "name:value;", or "" if that is not allowed.
func (a Allowed) declaration(name, value string) string {
	// Without this a renderer could not have the last word, as on reduced motion.
	value = strings.TrimSpace(strings.TrimSuffix(value, "!important"))
	match := grammar().property.FindStringSubmatch(name)
	if match == nil || !slices.Contains(propertyFamilies, match[1]) || !(stylesheet.Values{Functions: functions, Strings: true, URL: a.imageToken}).Allow(value) ||
		match[1] == "position" && !slices.Contains(positions, value) {
		return ""
	}
	return name + ":" + value + ";"
}

func (a Allowed) imageToken(token string) bool {
	url := strings.Trim(strings.TrimPrefix(token, "url("), `"')`)
	return slices.Contains([]string{"url(" + url + ")", `url("` + url + `")`, "url('" + url + "')"}, token) && a.image(url)
}
