package bench

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"text/tabwriter"
	"time"

	"plughost/e2e/harness"
	"plughost/e2e/harness/postgres"
)

var teamSize = flag.Int("members", 1000, "the members of BenchmarkClusterTeam")

const (
	teamNodes   = 3
	teamPlugins = 10
	// membersAtOnce and the idle timeout bound the plugins' processes to about a hundred.
	membersAtOnce = 4
	teamIdle      = "2s"
)

// The same ready call on SQLite, at its plugin's home in a cluster of three, and through another of those nodes.
func BenchmarkClusterCalls(b *testing.B) {
	nodes := harness.StartClusterOn(b, postgres.StartDurable(b), teamNodes)
	home, other := nodes.HomeOf(nodes.Client, "echo")
	personal, direct := hostEcho(harness.Start(b)), hostEcho(home)
	passedOn := echoGhost{other, direct.token}
	raceEach(b, payloads[:2], func(_ *testing.B, p payload) []contestant {
		return []contestant{
			{"SQLite", personal.call("/mcp", older, p.args)},
			{"PostgreSQL", direct.call("/mcp", older, p.args)},
			{"through another node", passedOn.call("/mcp", older, p.args)},
		}
	})
}

// team is a cluster whose members have each saved their own key for every plugin.
type team struct {
	*harness.Cluster
	people *harness.People
	owners []*harness.Client
	agents []*harness.Client
}

func teamPlugin(n int) string {
	if n %= teamPlugins; n > 0 {
		return fmt.Sprint("echo-", n)
	}
	return "echo"
}

func startTeam(b *testing.B, server *postgres.Server, size int) *team {
	people := harness.NewPeople(b)
	t := &team{
		Cluster: harness.StartClusterOn(b, server, teamNodes, append(people.Flags, "--idle-timeout", teamIdle)...),
		people:  people, owners: make([]*harness.Client, size), agents: make([]*harness.Client, size),
	}
	for n := range teamPlugins {
		t.node(n).Install(echoPlugin(teamPlugin(n)))
	}
	return t
}

func (t *team) node(n int) *harness.Host { return t.Nodes[n%teamNodes] }

// each returns how long it took until every member had acted.
func (t *team) each(act func(member int)) time.Duration {
	var next atomic.Int64
	var acting sync.WaitGroup
	return timed(func() {
		for range membersAtOnce {
			acting.Go(func() {
				for i := int(next.Add(1) - 1); i < len(t.owners); i = int(next.Add(1) - 1) {
					act(i)
				}
			})
		}
		acting.Wait()
	})
}

func (t *team) signIn(i int) {
	t.owners[i] = t.people.SignIn(t.node(i), fmt.Sprintf("member%d@example.com", i))
	t.agents[i] = t.newAgent(i)
}

func (t *team) newAgent(i int) *harness.Client {
	return t.node(i).As(t.owners[i].OK("POST", "/v1/tokens", M{"role": "agent", "name": "agent"}).Text("token"))
}

func (t *team) saveKeys(i int) {
	for n := range teamPlugins {
		t.owners[i].On(t.node(i+n)).OK("PUT", "/v1/plugins/"+teamPlugin(n)+"/secrets/token", M{"value": fmt.Sprint(benchKey, "-", i, "-", n)})
	}
}

// work lists a member's plugins and tools on every node, as a balancer would have it, and calls one plugin on one.
func (t *team) work(b *testing.B, i int) {
	for _, node := range t.Nodes {
		t.owners[i].On(node).Get("/v1/plugins").Expect(b, "plugins.#(needsSetup==false)#|#", fmt.Sprint(teamPlugins))
		t.agents[i].On(node).RawMCP().OK("POST", "/mcp/tools", M{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).
			Says(b, "result.tools.#.name", `"plugin_echo_echo"`)
	}
	t.agents[i].Call(teamPlugin(i), "echo", M{"member": i}).Expect(b, "result.member", fmt.Sprint(i))
}

func (t *team) readyCall(name string) contestant {
	home, _ := t.HomeOf(t.owners[0], "echo")
	return contestant{name, echoGhost{home, t.agents[0].Token}.call("/mcp", older, payloads[0].args)}
}

func (t *team) memory(b *testing.B) string {
	var each []float64
	for _, node := range t.Nodes {
		each = append(each, residentKiB(b, node.PID())/1024)
	}
	return fmt.Sprintf("%.0f MiB", each)
}

// revoke returns the time from asking one node to revoke a token until both others, which are asked without pause, refuse it.
func (t *team) revoke(b *testing.B, i int) time.Duration {
	minted := t.owners[i].OK("POST", "/v1/tokens", M{"role": "agent", "name": "doomed"})
	var using sync.WaitGroup
	refusedAt := make([]time.Time, teamNodes-1)
	for n := range refusedAt {
		agent := t.node(i + 1 + n).As(minted.Text("token"))
		agent.Get("/v1/agent/plugins/echo")
		using.Go(func() {
			for deadline := time.Now().Add(harness.Patience); time.Now().Before(deadline); {
				if agent.Do("GET", "/v1/agent/plugins/echo", nil).Status == http.StatusUnauthorized {
					refusedAt[n] = time.Now()
					return
				}
			}
			b.Error("a revoked token still works")
		})
	}
	began := time.Now()
	t.owners[i].OK("DELETE", "/v1/tokens/"+minted.Text("id"), nil)
	using.Wait()
	return slices.MaxFunc(refusedAt, time.Time.Compare).Sub(began)
}

// A team of -members with ten plugins each, on three nodes.
func BenchmarkClusterTeam(b *testing.B) {
	server := postgres.StartDurable(b)
	t, table := startTeam(b, server, *teamSize), tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	report := func(what string, figure any) { fmt.Fprintf(table, "%s\t%v\n", what, figure) }
	report("\nmembers", *teamSize)
	report("inviting and signing in all", t.each(t.signIn).Round(time.Millisecond))
	report("saving every key", t.each(t.saveKeys).Round(time.Millisecond))

	var starts []time.Duration
	for _, node := range t.Nodes {
		node.Stop()
		starts = append(starts, timed(func() {
			node.Serve()
			node.Get("/readyz")
		}).Round(time.Millisecond))
	}
	t.AwaitReady()
	time.Sleep(time.Second) // A host gives back the garbage of its start.
	report("each node's start", starts)
	report("each node's memory, idle", t.memory(b))
	report("every member listing on each node, and calling once", t.each(func(i int) { t.work(b, i) }).Round(time.Millisecond))
	report("each node's memory after that", t.memory(b))

	var size string
	var connections int
	harness.Must(b, postgres.Connect(b, t.DatabaseURL).QueryRow(context.Background(), `
		SELECT pg_size_pretty(pg_database_size(current_database())), count(*) FROM pg_stat_activity
		WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`).Scan(&size, &connections))
	report("the database's size", size)
	report("the nodes' connections to it", connections)

	var revocations []time.Duration
	for i := range min(*teamSize, 300) {
		revocations = append(revocations, t.revoke(b, i))
	}
	report(fmt.Sprint("a revocation reaching every node, of ", len(revocations)),
		fmt.Sprintf("p50 %.1f ms, p99 %.1f ms", inMilliseconds(percentile(revocations, 50)), inMilliseconds(percentile(revocations, 99))))
	harness.Must(b, table.Flush())

	alone := startTeam(b, server, 1)
	alone.signIn(0)
	alone.saveKeys(0)
	raceEach(b, payloads[:1], func(*testing.B, payload) []contestant {
		return []contestant{alone.readyCall("the only member"), t.readyCall("one of the team")}
	})
}
