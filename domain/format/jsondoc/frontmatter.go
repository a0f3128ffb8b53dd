package jsondoc

import "strings"

// CutFrontMatter splits a Markdown file after its "---" block. The block keeps its opening line,
// so that errors count lines as the file does.
func CutFrontMatter(text string) (block, body string, found bool) {
	end := 0
	for line := range strings.Lines(text) {
		isFence := strings.TrimRight(line, " \t\r\n") == "---"
		if end == 0 && !isFence {
			break
		}
		if end > 0 && isFence {
			return text[:end], text[end+len(line):], true
		}
		end += len(line)
	}
	return "", text, false
}
