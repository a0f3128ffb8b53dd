package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"plughost/e2e/harness"
)

// nodeShim is the least that lets Node run a ghost's script: a line of arguments in, a line of result out.
const nodeShim = `let listener, held = "";
globalThis.cindy = { onHostMessage: (l) => { listener = l; }, send: (m) => process.stdout.write(JSON.stringify(m.result) + "\n") };
process.stdin.setEncoding("utf8").on("data", (text) => {
  const lines = (held + text).split("\n");
  held = lines.pop();
  for (const line of lines) listener({ type: "tool-call", callId: "1", tool: "echo", args: JSON.parse(line) });
});
`

// spareRest is ample for the host to start its next spare worker, and for the last process to be gone.
const spareRest = 250 * time.Millisecond

// bareNode is a script run by Node.js alone, with no host and no confinement.
type bareNode struct {
	command *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

// bareNodeStarter returns what starts Node.js with a ghost's script.
func bareNodeStarter(b *testing.B, script string) func() *bareNode {
	program, err := exec.LookPath("node")
	if err != nil {
		b.Skip("this compares with Node.js, and there is no node on PATH")
	}
	file := filepath.Join(b.TempDir(), "main.cjs")
	harness.Must(b, os.WriteFile(file, []byte(nodeShim+script), 0o644))
	return func() *bareNode {
		command := exec.Command(program, file)
		command.Env = []string{"HOME=" + filepath.Dir(file)}
		in, err := command.StdinPipe()
		harness.Must(b, err)
		out, err := command.StdoutPipe()
		harness.Must(b, err)
		harness.Must(b, command.Start())
		return &bareNode{command, in, bufio.NewReader(out)}
	}
}

func (n *bareNode) echo(b *testing.B, args string) {
	_, err := io.WriteString(n.in, args+"\n")
	harness.Must(b, err)
	if line, err := n.out.ReadString('\n'); line != args+"\n" {
		b.Fatalf("Node answered %.300q (%v)", line, err)
	}
}

func (n *bareNode) stop(b *testing.B) {
	harness.Must(b, n.in.Close())
	harness.Must(b, n.command.Wait())
}

// stoppedGhosts are plugins with one script, which can be called and stopped again.
type stoppedGhosts struct {
	*harness.Host
	conn  *conn
	token string
}

func installGhosts(b *testing.B, count int, script string) stoppedGhosts {
	h := harness.Start(b)
	for i := range count {
		id := fmt.Sprint("echo-", i)
		h.Install(echoPlugin(id).WithFile("main.js", script))
		h.SaveSecret(id, "token", benchKey)
	}
	g := stoppedGhosts{h, dial(b, h), h.NewAgent(nil).Token}
	b.Cleanup(func() { g.conn.Close() })
	return g
}

func (g stoppedGhosts) echo(b *testing.B, i int, args string) {
	input := fmt.Sprintf(`{"ghost_id":"echo-%d","tool":"echo","args":%s}`, i, args)
	harness.Must(b, g.conn.do(newExchange(g.Host, g.token, "/v1/calls", "", input, envelope(args))))
}

// reportBesideNode reports the medians of both sides, and the ghost's as a share of Node's.
func reportBesideNode(b *testing.B, name, unit string, ghost, node []float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percentile(ghost, 50), name+"-"+unit)
	b.ReportMetric(percentile(node, 50), name+"-node-"+unit)
	b.ReportMetric(percentile(ghost, 50)/percentile(node, 50), name+"-ratio")
}

// The first call to a stopped ghost with a 70 KB script, beside Node's start and answer with that script.
// Four ghosts are called back to back: the first finds a spare worker, and the last has outrun the spares.
func BenchmarkGhostFirstCall(b *testing.B) {
	const inARow, args = 4, `{"n":1}`
	script := paddedScript()
	startNode, ghosts := bareNodeStarter(b, script), installGhosts(b, inARow, script)
	var node []float64
	var nth [inARow][]float64
	for b.Loop() {
		time.Sleep(spareRest)
		var n *bareNode
		node = append(node, inMilliseconds(timed(func() { n = startNode(); n.echo(b, args) })))
		n.stop(b)
		time.Sleep(spareRest)
		for i := range inARow {
			nth[i] = append(nth[i], inMilliseconds(timed(func() { ghosts.echo(b, i, args) })))
		}
		for i := range inARow {
			stopPlugin(ghosts.Host, fmt.Sprint("echo-", i))
		}
	}
	reportBesideNode(b, "first", "ms", nth[0], node)
	reportBesideNode(b, "no-spare", "ms", nth[inARow-1], node)
}
