package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"plughost/e2e/harness"
)

var (
	// A shell block, and the JSON block that follows it directly, if one does.
	shellExample = regexp.MustCompile("(?ms)^```sh\n(.*?)^```\n(?:\n```json\n(.*?)^```\n)?")
	curlCommand  = regexp.MustCompile(`\bcurl +(-|"|\$|http)`)
	namedRefusal = regexp.MustCompile(`# ([45]\d\d)\b`)
)

// curlPrelude sends every request to the test's host, whatever its URL, and notes its status by block.
const curlPrelude = `set -euo pipefail
curl() { command curl -q --silent --noproxy '*' --connect-to "::$TEST_ADDR" --write-out '%{stderr}%{http_code}\n' "$@" 2>>"statuses.$block"; }
`

type curlExample struct{ script, shown string }

// Each page runs top to bottom in one shell. A request must succeed unless a comment in its block names the
// status, as "# 409" does. A JSON block after it must be part of the last thing that it prints.
func TestEveryCurlExampleInTheDocsWorks(t *testing.T) {
	t.Parallel()
	needsProgram(t, "curl")
	needsProgram(t, "jq")
	found := 0
	for _, page := range manualPages(t) {
		examples := curlExamplesOf(t, page)
		if found += len(examples); len(examples) > 0 {
			t.Run(filepath.Base(page), func(t *testing.T) { runCurlExamples(t, examples) })
		}
	}
	if found == 0 {
		t.Fatal("found no examples")
	}
}

func curlExamplesOf(t *testing.T, page string) (examples []curlExample) {
	text, err := os.ReadFile(page)
	harness.Must(t, err)
	for _, match := range shellExample.FindAllStringSubmatch(string(text), -1) {
		if curlCommand.MatchString(match[1]) {
			examples = append(examples, curlExample{match[1], match[2]})
		}
	}
	if curlCommand.Match(shellExample.ReplaceAll(text, nil)) {
		t.Errorf("%s has a curl command outside an sh block, where no test runs it", page)
	}
	return examples
}

func runCurlExamples(t *testing.T, examples []curlExample) {
	h := start(t)
	script := curlPrelude
	for i, example := range examples {
		script += fmt.Sprintf("block=%d\n{\n%s} >printed.%[1]d\n", i, strings.ReplaceAll(example.script, "http://127.0.0.1:7466", h.URL))
	}
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	cli, shell := h.Command(), exec.CommandContext(ctx, "bash", "-c", script)
	shell.Dir, shell.WaitDelay = t.TempDir(), time.Second
	shell.Env = slices.Concat(cli.Env, []string{"TEST_ADDR=" + strings.TrimPrefix(h.URL, "http://"), "PATH=" + filepath.Dir(cli.Path) + ":" + os.Getenv("PATH")})
	// A page that makes no token of its own starts where the tour ends.
	if !strings.Contains(script, "plughost token create") {
		digest := h.Do("POST", "/v1/plugins", M{"example": "hello"}).Text("review.digest")
		h.OK("POST", "/v1/plugins", M{"example": "hello", "digest": digest})
		h.OK("PUT", "/v1/plugins/hello/secrets/demo_key", M{"value": secret})
		shell.Env = append(shell.Env, "TOKEN="+h.Token, "OWNER_TOKEN="+h.Token, "PLUGHOST_TOKEN="+h.Token)
	}
	printedBy(t, shell)

	for i, example := range examples {
		read := func(name string) string {
			text, err := os.ReadFile(filepath.Join(shell.Dir, fmt.Sprint(name, ".", i)))
			harness.Must(t, err)
			return string(text)
		}
		example.check(t, strings.Fields(read("statuses")), read("printed"))
	}
}

func (e curlExample) check(t *testing.T, statuses []string, printed string) {
	var named []string
	for _, match := range namedRefusal.FindAllStringSubmatch(e.script, -1) {
		named = append(named, match[1])
	}
	refusals := slices.DeleteFunc(statuses, func(status string) bool { return status[0] == '2' })
	if !slices.Equal(refusals, named) {
		t.Errorf("%swas refused with %v, want %v: %.2000s", e.script, refusals, named, printed)
	}
	if e.shown == "" {
		return
	}
	var shown, last any
	harness.Must(t, json.Unmarshal([]byte(e.shown), &shown))
	for values := json.NewDecoder(strings.NewReader(printed)); values.More(); {
		harness.Must(t, values.Decode(&last))
	}
	if !isPartOf(shown, last) {
		t.Errorf("%sprinted %.2000s, but the page shows %s", e.script, printed, e.shown)
	}
}

// isPartOf lets a page leave out members and last items, and cut a string short with "…".
func isPartOf(shown, actual any) bool {
	switch shown := shown.(type) {
	case map[string]any:
		members, ok := actual.(map[string]any)
		for key, value := range shown {
			ok = ok && isPartOf(value, members[key])
		}
		return ok
	case []any:
		items, ok := actual.([]any)
		return ok && len(items) >= len(shown) && slices.EqualFunc(shown, items[:len(shown)], isPartOf)
	case string:
		text, ok := actual.(string)
		start, cut := strings.CutSuffix(shown, "…")
		return ok && (text == shown || cut && strings.HasPrefix(text, start))
	}
	return shown == actual
}
