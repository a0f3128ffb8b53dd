package files

import (
	"regexp"
	"strings"
)

// maxGlobBytes is far above any real pattern, and keeps matching cheap.
const maxGlobBytes = 1024

// glob matches slash-separated paths below a root, whole and in any case: ** is any characters,
// * any but a slash, and ? one but a slash. A pattern of nothing but *, / and . matches every path.
type glob struct {
	expression *regexp.Regexp
	// leading matches, one each, the segments before the first **. Without one, they are all of a match's segments.
	leading []*regexp.Regexp
	deep    bool
}

// rootRelative reads a path or pattern as the format does: from the root, whatever it starts with.
func rootRelative(path string) string {
	return strings.TrimLeft(strings.TrimPrefix(strings.ReplaceAll(path, `\`, "/"), "./"), "/")
}

func parseGlob(pattern string) (glob, error) {
	if len(pattern) > maxGlobBytes {
		return glob{}, invalid("A pattern may have at most %d bytes.", maxGlobBytes)
	}
	pattern = rootRelative(strings.ToValidUTF8(pattern, "\uFFFD"))
	if bare := strings.TrimSpace(pattern); bare != "" && strings.Trim(bare, "*/.") == "" {
		pattern = "**"
	}
	g := glob{expression: globExpression(pattern)}
	for segment := range strings.SplitSeq(pattern, "/") {
		if g.deep = strings.Contains(segment, "**"); g.deep {
			break
		}
		g.leading = append(g.leading, globExpression(segment))
	}
	return g, nil
}

func globExpression(pattern string) *regexp.Regexp {
	wildcards := strings.NewReplacer(`\*\*`, ".*", `\*`, "[^/]*", `\?`, "[^/]")
	return regexp.MustCompile("(?is)^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$")
}

func (g glob) matches(path string) bool { return g.expression.MatchString(path) }

// reaches reports whether a path below the folder might match.
func (g glob) reaches(folder string) bool {
	names := strings.Split(folder, "/")
	for i, name := range names[:min(len(names), len(g.leading))] {
		if !g.leading[i].MatchString(name) {
			return false
		}
	}
	return g.deep || len(names) < len(g.leading)
}
