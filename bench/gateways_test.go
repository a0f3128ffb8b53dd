package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"plughost/e2e/harness"
)

// gateway is an MCP endpoint with an echo server behind it, and one session on it.
type gateway struct {
	name, address, path, headers, toolPrefix string
	isPeer                                   bool
}

// ask returns the reply to one message, and the session that it names.
func (g *gateway) ask(b *testing.B, message string) (reply gjson.Result, session string) {
	c := dialAddress(b, g.address)
	defer c.Close()
	_, err := c.Write(post(g.address, g.path, g.headers, message, "").request)
	harness.Must(b, err)
	response, err := c.read() //nolint:bodyclose // read has closed it
	harness.Must(b, err)
	return gjson.ParseBytes(c.message()), response.Header.Get("Mcp-Session-Id")
}

// connect makes the handshake. A gateway may listen before its server has started.
func (g gateway) connect(b *testing.B) gateway {
	g.headers += mcpHeaders
	for deadline := time.Now().Add(harness.Patience); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		probe, err := net.Dial("tcp", g.address)
		if err != nil {
			continue
		}
		_ = probe.Close()
		open := g
		greeting, session := open.ask(b, bridgeHandshake)
		if open.headers += "Mcp-Protocol-Version: " + greeting.Get("result.protocolVersion").Str + "\r\n"; session != "" {
			open.headers += "Mcp-Session-Id: " + session + "\r\n"
		}
		open.ask(b, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
		if listed, _ := open.ask(b, `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{}}`); listed.Get(`result.tools.#(name=="` + g.toolPrefix + `echo")`).Exists() {
			return open
		}
	}
	b.Fatalf("%s did not list the echo tool", g.name)
	return g
}

// enter checks by its meaning the gateway's first reply, which every later one must equal byte for byte.
func (g *gateway) enter(b *testing.B, p payload) (contestant, error) {
	tool, sent, found := "echo", gjson.Get(p.args, "text"), "result.content.0.text"
	if !sent.Exists() {
		tool, sent, found = "mirror", gjson.Parse(p.args), "result.structuredContent"
	}
	call := rpcCall(g.toolPrefix+tool, p.args, "")
	reply, _ := g.ask(b, call)
	if reply.Get("id").Raw != serial || !reflect.DeepEqual(reply.Get(found).Value(), sent.Value()) {
		return contestant{}, fmt.Errorf("%s did not echo %s: %.200s", g.name, p.name, reply.Raw)
	}
	return contestant{g.name, post(g.address, g.path, g.headers, call, reply.Raw)}, nil
}

// peer is an entry of the file that PEERS names. {port}, {server} and {config} are filled in.
type peer struct {
	Name, Path, ToolPrefix string
	Command                []string
	Config                 json.RawMessage
}

func peers(b *testing.B) (listed []peer) {
	if os.Getenv("PEERS") == "" {
		fmt.Println("No peer is measured: set PEERS to a file like bench/peers.example.json.")
		return nil
	}
	text, err := os.ReadFile(os.Getenv("PEERS"))
	harness.Must(b, err)
	harness.Must(b, json.Unmarshal(text, &listed))
	return listed
}

// start runs the peer, in a home of its own, in front of a server's shell command.
func (p peer) start(b *testing.B, server string) gateway {
	home, port := b.TempDir(), strconv.Itoa(harness.FreePort(b))
	script, config := filepath.Join(home, "server"), filepath.Join(home, "config.json")
	fill := strings.NewReplacer("{port}", port, "{server}", script, "{config}", config)
	harness.Must(b, cmp.Or(
		os.WriteFile(script, []byte("#!/bin/sh\nexec "+server+"\n"), 0o700),
		os.WriteFile(config, []byte(fill.Replace(string(p.Config))), 0o600),
	))
	command := exec.Command(p.Command[0])
	for _, argument := range p.Command[1:] {
		command.Args = append(command.Args, fill.Replace(argument))
	}
	command.Dir, command.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "NODE_ENV=production"}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	harness.Must(b, command.Start())
	b.Cleanup(func() { _, _ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL), command.Wait() })
	return gateway{name: p.Name, address: "127.0.0.1:" + port, path: p.Path, toolPrefix: p.ToolPrefix, isPeer: true}.connect(b)
}

func relay(b *testing.B) peer {
	program := filepath.Join(b.TempDir(), "relay")
	if output, err := exec.Command("go", "build", "-o", program, "plughost/bench/relay").CombinedOutput(); err != nil {
		b.Fatalf("build the relay: %v\n%s", err, output)
	}
	return peer{Name: "relay", Command: []string{program, "127.0.0.1:{port}", "{server}"}, Path: "/"}
}

// hostedServer installs the echo server with the defaults: confined, and with tools that the user has to approve, here for always.
// With a key in its environment, every result is searched for that.
func hostedServer(b *testing.B, h *harness.Host, name string, withKey bool) gateway {
	id, entry, inputs := "plain", harness.Fixture(b, "FIXTURE_BARE", "1"), []M{}
	if withKey {
		id, entry = "keyed", harness.Fixture(b, "FIXTURE_BARE", "1", "KEY", "${input:key}")
		inputs = []M{{"id": "key", "type": "promptString", "password": true}}
	}
	harness.Contains(b, h.CLI("install", harness.ServerFolder(b, id, entry, inputs...), "--yes").Stdout, "Installed")
	if withKey {
		h.SaveSecret(id, "key", "a-Key-for-the-benchmark")
	}
	console := h.Watch()
	defer console.Close()
	for _, tool := range []string{"echo", "mirror"} {
		call := h.NewAgent(nil).Begin(id, tool, M{"text": "x"})
		h.Choose(console.CardFor(call), "always")
		call.Wait().Expect(b, "ok", "true")
	}
	return gateway{name: name, address: addressOf(h), path: "/mcp/plugins/" + id, headers: bearer(h.NewAgent(nil).Token)}.connect(b)
}

// enterAll leaves out a peer that refuses the payload.
func enterAll(b *testing.B, gateways []gateway, p payload) (contestants []contestant) {
	for _, g := range gateways {
		if c, err := g.enter(b, p); err == nil {
			contestants = append(contestants, c)
		} else if g.isPeer {
			fmt.Println(err)
		} else {
			b.Fatal(err)
		}
	}
	return contestants
}

// The same stdio server behind each gateway.
func BenchmarkGateways(b *testing.B) {
	h := harness.Start(b)
	gateways := []gateway{hostedServer(b, h, "plughost", false), hostedServer(b, h, "plughost, with a key", true)}
	for _, p := range append([]peer{relay(b)}, peers(b)...) {
		gateways = append(gateways, p.start(b, "env FIXTURE_BARE=1 '"+harness.FixtureCommand(b)+"'"))
	}
	raceEach(b, payloads, func(b *testing.B, p payload) []contestant { return enterAll(b, gateways, p) })
}

// The echo tool as a ghost, and as a Node server behind each of the others.
func BenchmarkGhostBesideNodeServer(b *testing.B) {
	script, err := filepath.Abs("echo-server.js")
	harness.Must(b, err)
	var gateways []gateway
	for _, p := range append([]peer{relay(b)}, peers(b)...) {
		gateways = append(gateways, p.start(b, "node '"+script+"'"))
	}
	ghost := hostEcho(harness.Start(b))
	raceEach(b, payloads[:2], func(b *testing.B, p payload) []contestant {
		return append([]contestant{{"plughost", ghost.call("/mcp", older, p.args)}}, enterAll(b, gateways, p)...)
	})
}

// The same calls on an empty host and on crowded ones.
func BenchmarkCrowdedCalls(b *testing.B) {
	var servers []gateway
	var ghosts []echoGhost
	crowdedHosts(b, func(h *harness.Host) {
		servers, ghosts = append(servers, hostedServer(b, h, crowds[len(servers)].name, false)), append(ghosts, hostEcho(h))
	})
	b.Run("server", func(b *testing.B) {
		raceEach(b, payloads[:2], func(b *testing.B, p payload) []contestant { return enterAll(b, servers, p) })
	})
	for name, call := range map[string]func(ghost echoGhost, args string) exchange{
		"ghost":         func(ghost echoGhost, args string) exchange { return ghost.call("/mcp", older, args) },
		"ghost-as-tool": func(ghost echoGhost, args string) exchange { return ghost.call("/mcp/tools", newer, args) },
		"ghost-by-REST": echoGhost.callByREST,
	} {
		b.Run(name, func(b *testing.B) {
			raceEach(b, payloads[:1], func(_ *testing.B, p payload) (contestants []contestant) {
				for i, ghost := range ghosts {
					contestants = append(contestants, contestant{crowds[i].name, call(ghost, p.args)})
				}
				return contestants
			})
		})
	}
}
