package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// guideReader does what the authoring guide says, block by block, in the host's home.
type guideReader struct {
	t   *testing.T
	h   *harness.Host
	dev *authorTerminal
}

func TestTheAuthoringGuideWorksAsWritten(t *testing.T) {
	harness.NeedsPersonalInstall(t)
	h := start(t)
	serveDeepL(h)
	serveWikipedia(h, "en.wikipedia.org")
	reader, guide := &guideReader{t: t, h: h}, sourceText(t, "docs/authoring.md")
	blocks := regexp.MustCompile("(?ms)^```(\\w+) ?(\\w*)=?(\\S*)\n(.*?)^```$").FindAllStringSubmatch(guide, -1)
	expectEqual(t, "the number of fences", strings.Count(guide, "```"), 2*len(blocks))
	for _, block := range blocks {
		language, action, path, text := block[1], block[2], filepath.Join(h.Home(), block[3]), block[4]
		switch {
		case language == "console":
			for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
				line, output, _ := strings.Cut(step, "\n")
				reader.run(line, output)
			}
		case action == "dev":
			reader.watchDev(text)
		default:
			reader.edit(action, path, text)
		}
	}
	expectEqual(t, "the number of manual pages that the guide links to", followManualLinks(t, h, guide), 2)
}

func (g *guideReader) run(line, output string) {
	command := g.h.Command()
	command.Env = append(command.Env, "PATH="+filepath.Dir(command.Path)+":"+os.Getenv("PATH"))
	shell := exec.Command("sh", "-c", "exec "+line)
	shell.Dir, shell.Env = command.Dir, command.Env
	if strings.HasPrefix(line, "plughost plugin dev") {
		g.dev = inAuthorTerminal(g.t, shell)
		g.watchDev(output)
		return
	}
	shell.Stdin = strings.NewReader(secret + "\n") // for setup
	printed, err := shell.CombinedOutput()
	if err != nil {
		g.t.Fatalf("%s: %v\n%s", line, err, printed)
	}
	harness.Contains(g.t, string(printed), phrasesOf(output)...)
}

// phrasesOf splits the guide's output at line ends and wherever it leaves something out.
func phrasesOf(output string) (phrases []string) {
	for phrase := range strings.FieldsFuncSeq(output, func(r rune) bool { return r == '\n' || r == '…' }) {
		phrases = append(phrases, strings.TrimSpace(phrase))
	}
	return phrases
}

func (g *guideReader) watchDev(output string) {
	for _, phrase := range phrasesOf(output) {
		question, reply, asks := strings.Cut(phrase, " [y/N] ")
		g.dev.shows(question)
		if asks {
			g.dev.types(reply + "\n")
		}
	}
}

func (g *guideReader) edit(action, path, text string) {
	old, err := os.ReadFile(path)
	content := []byte(text)
	switch action {
	case "file":
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	case "append":
		content = append(old, content...)
	case "set":
		var fields map[string]json.RawMessage
		harness.Must(g.t, json.Unmarshal(old, &fields))
		harness.Must(g.t, json.Unmarshal(content, &fields))
		content, err = json.Marshal(fields)
	default:
		g.t.Fatalf("nothing runs this block of the guide:\n%s", text)
	}
	harness.Must(g.t, err)
	harness.Must(g.t, os.WriteFile(path, content, 0o644))
}
