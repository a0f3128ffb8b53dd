package bench

import (
	"cmp"
	"fmt"
	"maps"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/routers"

	"plughost/e2e/harness"
)

// untimed gives the reason for each operation or command that BenchmarkWide leaves out.
var untimed = map[string]string{
	"plughost serve":      "it does not end; BenchmarkHostWith100Plugins times its start",
	"plughost stop":       "it ends the host",
	"POST /v1/host/stop":  "it ends the host",
	"plughost mcp":        "it does not end; BenchmarkBridge times its start and its calls",
	"plughost plugin dev": "it does not end; each of its reloads is a POST /v1/dev-plugins",
	"plughost token":      "it only prints its help",
	"plughost member":     "it only prints its help",
	"plughost key":        "it only prints its help",
	"plughost market":     "it only prints its help",
	"plughost plugin":     "it only prints its help",
}

// wide is a host that is full of things, and the times taken on it.
type wide struct {
	*harness.Host
	b     *testing.B
	scale int
	// round numbers what must be new each time.
	round    int
	samples  map[string][]time.Duration
	router   routers.Router
	commands []string
	provider *harness.Provider
	catalog  *harness.Catalog
	work     string
	session  string
	entry    searchEntry
	team     *harness.Team
}

// BenchmarkWide times everything that a client can ask, on a usual host and on one of ten times the size, and prints
// the medians, worst first. Run it with -benchtime 5x.
func BenchmarkWide(b *testing.B) {
	parts := []struct {
		name string
		run  func(*wide)
	}{
		{"reads", (*wide).reads}, {"writes", (*wide).writes}, {"credentials", (*wide).credentials}, {"installs", (*wide).installs},
		{"members", (*wide).members}, {"MCP", (*wide).mcp}, {"payloads", (*wide).payloads}, {"CLI", (*wide).commandLine}, {"backups", (*wide).backups}, {"start", (*wide).afterStart},
	}
	medians := map[string][2]float64{}
	for column, scale := range []int{1, 10} {
		b.Run(fmt.Sprint("x", scale), func(b *testing.B) {
			w, ran := newWide(b, scale), 0
			for _, part := range parts {
				b.Run(part.name, func(b *testing.B) {
					for w.b = b; b.Loop(); w.round++ {
						part.run(w)
					}
					ran++
				})
			}
			for name, samples := range w.samples {
				row := medians[name]
				row[column] = inMilliseconds(percentile(samples, 50))
				medians[name] = row
			}
			if missed := w.missed(); ran == len(parts) && len(missed) > 0 {
				b.Errorf("neither timed nor in untimed: %q", missed)
			}
		})
	}
	fmt.Printf("%9s %9s\n", "usual, ms", "x10, ms")
	worst := func(name string) float64 { return max(medians[name][0], medians[name][1]) }
	for _, name := range slices.SortedFunc(maps.Keys(medians), func(a, b string) int { return cmp.Compare(worst(b), worst(a)) }) {
		fmt.Printf("%9.2f %9.2f  %s\n", medians[name][0], medians[name][1], name)
	}
}

func (w *wide) missed() []string {
	all := slices.Clone(w.commands)
	for path, item := range harness.Contract().Paths.Map() {
		for method := range item.Operations() {
			all = append(all, method+" "+path)
		}
	}
	covered := maps.Clone(untimed)
	for name := range w.samples {
		operation, _, _ := strings.Cut(name, ", ")
		covered[operation] = name
	}
	return slices.DeleteFunc(all, func(name string) bool { return covered[name] != "" })
}

// commandsUnder reads the commands that run something from the help of a command and of those under it.
func (w *wide) commandsUnder(path ...string) (commands []string) {
	usage, listed, _ := strings.Cut(w.CLI(append(path, "--help")...).Stdout, "Available Commands:")
	listed, _, _ = strings.Cut(listed, "\n\n")
	if name := strings.Join(append([]string{"plughost"}, path...), " "); listed == "" || (len(path) > 0 && strings.Contains(usage, name+" [flags]")) {
		commands = append(commands, name)
	}
	for _, line := range regexp.MustCompile(`(?m)^  (\S+)`).FindAllStringSubmatch(listed, -1) {
		commands = append(commands, w.commandsUnder(append(slices.Clip(path), line[1])...)...)
	}
	return commands
}

// time records how long work takes. Its answer must hold says.
func (w *wide) time(name, says string, work func() string) {
	var answer string
	w.samples[name] = append(w.samples[name], timed(func() { answer = work() }))
	if says == "" || !strings.Contains(answer, says) {
		w.b.Errorf("%s: %.400s does not say %.100q", name, answer, says)
	}
}

// rest times the owner's request, which is written "METHOD target" or "METHOD target, remark".
func (w *wide) rest(request string, body any, says string) harness.Reply {
	return w.restAs(w.Client, request, body, says)
}

func (w *wide) restAs(client *harness.Client, request string, body any, says string) (reply harness.Reply) {
	line, _, _ := strings.Cut(request, ", ")
	method, target, _ := strings.Cut(line, " ")
	route, _, err := w.router.FindRoute(httptest.NewRequest(method, target, nil))
	if err != nil {
		w.b.Errorf("%s: %v", request, err)
		return reply
	}
	w.time(method+" "+route.Path+request[len(line):], says, func() string {
		reply = client.Do(method, target, body)
		return reply.Body
	})
	if reply.Status/100 != 2 && reply.Text("errorCode") != says {
		w.b.Errorf("%s: %d %.400s", request, reply.Status, reply.Body)
	}
	return reply
}

// cli times a command line, which must succeed. Its stdin has one line, for the command that asks for a key.
func (w *wide) cli(line, says string) string {
	var name string
	for _, command := range w.commands {
		if strings.HasPrefix("plughost "+line+" ", command+" ") && len(command) > len(name) {
			name = command
		}
	}
	var output harness.Output
	w.time(name, says, func() string {
		output = w.Piped(benchKey+"\n", strings.Fields(line)...)
		return output.Stdout + output.Stderr
	})
	if output.Code != 0 {
		w.b.Errorf("%s: %.400s", line, output.Stderr)
	}
	return output.Stdout
}
