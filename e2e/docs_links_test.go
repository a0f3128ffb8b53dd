package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

var (
	fencedBlock  = regexp.MustCompile("(?ms)^```.*?^```")
	markdownLink = regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	headingLine  = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchors = regexp.MustCompile(`[^\w -]`)
)

func manualPages(t *testing.T) []string {
	guides, err := filepath.Glob("../docs/*.md")
	harness.Must(t, err)
	reference, err := filepath.Glob("../docs/reference/*.md")
	harness.Must(t, err)
	return slices.Concat(guides, reference, []string{"../README.md"})
}

func TestEveryLinkInTheManualLeadsSomewhereAndTheReadmeToEveryPage(t *testing.T) {
	prose, anchors := map[string]string{}, map[string]bool{}
	for _, page := range manualPages(t) {
		prose[page] = fencedBlock.ReplaceAllString(sourceText(t, strings.TrimPrefix(page, "../")), "")
		for _, heading := range headingLine.FindAllStringSubmatch(prose[page], -1) {
			anchors[page+"#"+strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")] = true
		}
	}
	for page, text := range prose {
		if page != "../README.md" && !strings.Contains(prose["../README.md"], "("+strings.TrimPrefix(page, "../")+")") {
			t.Errorf("the README does not lead to %s", page)
		}
		for _, link := range markdownLink.FindAllStringSubmatch(text, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil || (link[2] != "" && !anchors[target+"#"+link[2]]) {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
}
