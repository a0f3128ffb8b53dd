package bench

import (
	"encoding/json"
	"fmt"
	"go/build"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mozillazg/go-pinyin"

	"plughost/e2e/harness"
)

const searchScript = `module.exports.onLoad = async () => {
	for (const [i, e] of %s.entries()) {
		await pi.commands.register({ id: "c" + i, title: e.title, keywords: e.keywords, run() {} });
		await pi.agent.registerTool({ name: e.tool + "_" + i, description: e.description, risk: "low", execute: (args) => args,
			schema: { type: "object", properties: { text: { type: "string", description: e.title } } } });
	}
	await pi.agent.registerTool({ name: "echo", description: "Echo.", risk: "low", execute: (args) => args });
};`

// prose returns the words of the comments in some of Go's own source, in order: English with its real frequencies.
func prose(b *testing.B) (words []string) {
	comment, word := regexp.MustCompile(`(?m)^\s*// .*`), regexp.MustCompile(`\b[A-Za-z]{2,14}\b`)
	for _, dir := range []string{"net", "go", "encoding"} {
		harness.Must(b, filepath.WalkDir(filepath.Join(build.Default.GOROOT, "src", dir), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") {
				return err
			}
			source, err := os.ReadFile(path)
			words = append(words, word.FindAllString(strings.Join(comment.FindAllString(string(source), -1), " "), -1)...)
			return err
		}))
	}
	return words
}

type searchEntry struct {
	Title       string   `json:"title"`
	Keywords    []string `json:"keywords"`
	Tool        string   `json:"tool"`
	Description string   `json:"description"`
}

// searchEntries gives every fourth entry a Chinese title and description.
func searchEntries(random *rand.Rand, words []string, count int) (entries []searchEntry) {
	phrase := func(length int) []string { return words[random.IntN(len(words)-length):][:length] }
	chinese := func(length int) (text string) {
		for range length {
			text += string(rune(0x4e00 + 7*int(2900*random.Float64()*random.Float64())))
		}
		return text
	}
	for i := range count {
		e := searchEntry{strings.Join(phrase(2+i%3), " "), phrase(3), strings.Join(phrase(2), "_"), strings.Join(phrase(25), " ")}
		if i%4 == 0 {
			e.Title, e.Description = chinese(3+i%5), chinese(12)+"，"+chinese(15)+"。"
		}
		entries = append(entries, e)
	}
	return entries
}

// typed is what a person might type for a title: its start, its words reordered, a typo, pinyin or initials.
func typed(random *rand.Rand, title string) string {
	words, letters := strings.Fields(title), []rune(title)
	syllables := pinyin.LazyPinyin(title, pinyin.NewArgs())
	switch way := random.IntN(3); {
	case way == 0:
		return string(letters[:1+random.IntN(len(letters))])
	case way == 1 && len(syllables) > 0:
		return strings.Join(syllables, "")
	case len(syllables) > 0:
		return strings.Join(pinyin.LazyPinyin(title, pinyin.Args{Style: pinyin.FirstLetter}), "")
	case way == 1 && len(words[0]) > 3:
		letters[1], letters[2] = letters[2], letters[1]
		return string(letters)
	default:
		return strings.Join(append(words[1:], words[0]), " ")
	}
}

// asked is what an agent might send for a tool: its name, or three to eight words of its description.
func asked(random *rand.Rand, e searchEntry) string {
	switch words := strings.Fields(e.Description); {
	case random.IntN(3) == 0:
		return e.Tool
	case len(words) == 1:
		return string([]rune(e.Description)[2:8])
	default:
		return strings.Join(words[random.IntN(10):][:3+random.IntN(6)], " ")
	}
}

// installSearchable returns once the plugin has registered a command and a tool for each entry.
func installSearchable(b *testing.B, h *harness.Host, id string, entries []searchEntry) {
	encoded, err := json.Marshal(entries)
	harness.Must(b, err)
	h.Install(harness.PI(id, fmt.Sprintf(searchScript, encoded), "agent.tool.register"))
	h.Call(id, "echo", nil).Expect(b, "ok", "true")
}

// Each query is drawn anew, from the text of a random entry, and must find something.
func BenchmarkSearch10000(b *testing.B) {
	const plugins, each = 20, 500
	random := rand.New(rand.NewPCG(rand.Uint64(), 0))
	entries := searchEntries(random, prose(b), plugins*each)
	h := harness.Start(b)
	for i := range plugins {
		installSearchable(b, h, fmt.Sprint("many-", i), entries[i*each:][:each])
	}
	get := func(path, query string) exchange {
		return exchange{request: fmt.Appendf(nil, "GET %s?q=%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n\r\n",
			path, url.QueryEscape(query), strings.TrimPrefix(h.URL, "http://"), h.Token)}
	}
	for _, route := range []struct {
		name, found string
		ask         func(e searchEntry) exchange
	}{
		{"palette", `"id":"plugin.many-`, func(e searchEntry) exchange { return get("/v1/command-palette/search", typed(random, e.Title)) }},
		{"tools-REST", `"name":"plugin_many_`, func(e searchEntry) exchange { return get("/v1/agent/tools", asked(random, e)) }},
		{"tools-MCP", `\"name\":\"plugin_many_`, func(e searchEntry) exchange {
			return newExchange(h, h.Token, "/mcp", mcpHeaders, toolCall("tool_search", `{"query":`+strconv.Quote(asked(random, e))+`}`), "")
		}},
	} {
		ask := func(b *testing.B, c *conn) time.Duration {
			e := route.ask(entries[random.IntN(len(entries))])
			// A reply is not known byte for byte, so it is checked below.
			took := timed(func() { _ = c.do(e) })
			if !strings.Contains(c.body.String(), route.found) {
				b.Fatalf("%s gave %.300s", e.request, c.body.String())
			}
			c.body.Reset()
			return took
		}
		b.Run(route.name, func(b *testing.B) {
			c := dial(b, h)
			defer c.Close()
			ask(b, c)
			measure(b, func() time.Duration { return ask(b, c) })
		})
		b.Run(route.name+"-after-a-change", func(b *testing.B) {
			c := dial(b, h)
			defer c.Close()
			measure(b, func() time.Duration {
				// Only a change of the texts rebuilds the index.
				installSearchable(b, h, "many-more", entries[random.IntN(len(entries)):][:1])
				return ask(b, c)
			})
		})
	}
}

func toolCall(name, arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}}`
}
