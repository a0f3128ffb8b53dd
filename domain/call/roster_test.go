package call

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"plughost/domain/manual"
	"plughost/domain/plugin"
)

func TestAuthorsTextStaysOnItsLineAndEveryPluginIsCounted(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"\n", "\r", "\u2028", "\u0085", "\v", `"`, `\`, "</ghost-roster>", "<skill-roster>", "\xff", strings.Repeat("😀", 151), strings.Repeat("<", 300),
	}))
	text := rapid.Map(rapid.SliceOfN(piece, 0, 4), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		var plugins []*plugin.Plugin
		var skills []SkillInfo
		for i := range rapid.IntRange(1, 60).Draw(t, "plugins") {
			m := &plugin.Manifest{Name: text.Draw(t, "name"), Command: text.Draw(t, "command"), WhenToUse: text.Draw(t, "recall")}
			for j := range rapid.IntRange(0, 2).Draw(t, "skills") {
				skills = append(skills, SkillInfo{ID: fmt.Sprint("p", i, "--s", j), Description: text.Draw(t, "description")})
			}
			plugins = append(plugins, &plugin.Plugin{Record: plugin.Record{ID: fmt.Sprint("p", i)}, Manifest: m})
		}
		roster, total := writeRoster(plugins, skills), len(plugins)+len(skills)
		if manual.Chars(roster) > maxRosterChars || strings.ContainsAny(roster, "\r\v\f\u0085\u2028\u2029") {
			t.Fatalf("%d characters: %q", manual.Chars(roster), roster)
		}
		for line := range strings.SplitSeq(roster, "\n") {
			var entry struct{ Name, Command, Recall, Description string }
			if more := cutShort.FindStringSubmatch(line); more != nil {
				count, _ := strconv.Atoi(more[1])
				total -= count
			} else if !hostsOwn[line] {
				total--
				if json.Unmarshal([]byte(line), &entry) != nil || strings.ContainsAny(line, "<>") ||
					manual.Chars(entry.Name) > 64 || manual.Chars(entry.Command) > 32 || manual.Chars(entry.Recall+entry.Description) > 300 {
					t.Fatalf("the line %q", line)
				}
			}
		}
		if total != 0 {
			t.Fatalf("%d are neither listed nor counted in %s", total, roster)
		}
	})
}

var (
	cutShort = regexp.MustCompile(`^This list is cut short: .* has (\d+) more\.$`)
	hostsOwn = map[string]bool{
		pluginsIntro: true, skillsIntro: true, rosterNotice: true,
		"<ghost-roster>": true, "</ghost-roster>": true, "<skill-roster>": true, "</skill-roster>": true,
	}
)
