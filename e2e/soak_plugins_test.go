package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"plughost/e2e/harness"
)

// The steady plugins keep their process for the whole soak, so that no restart hides what it gathers.
// The fragile ones are reloaded, updated and killed.
var (
	steadyPlugins  = []string{"ghost", "pi", "stdio", "remote"}
	fragilePlugins = []string{"ghost2", "pi2", "stdio2", "remote2"}
	readyPlugins   = slices.Concat(steadyPlugins, fragilePlugins)
)

// Each of these makes a call wait for the user.
const keyedPlugin, signedPlugin, askingPlugin = "keyed", "signed", "asking"

const soakPIScript = `module.exports.onLoad = () =>
  pi.agent.registerTool({ name: "fetch", description: "Fetches.", risk: "low", execute: (args) => pi.net.fetch(args) });`

func isSoakServer(id string) bool {
	return strings.HasPrefix(id, "stdio") || strings.HasPrefix(id, "remote")
}

// soak is a host with every kind of plugin.
type soak struct {
	t         *testing.T
	h         *harness.Host
	agent     *harness.Client
	provider  *harness.Provider
	ledger    *ledger
	ledgerURL string
	remotes   map[string]*harness.RemoteFixture
	versions  atomic.Int64

	// calm is read-locked by every act but a crash, so that each knows how its calls must end.
	calm sync.RWMutex
	// changing holds, by plugin id, the lock of whoever changes that plugin.
	changing sync.Map
	// spared are the processes of the steady plugins.
	spared []harness.Child
	// processes holds all that were ever seen, so that an orphan still counts.
	processes map[harness.Child]bool
}

func newSoak(t *testing.T, h *harness.Host) *soak {
	s := &soak{t: t, h: h, agent: h.NewAgent(nil), provider: h.NewProvider(authHost), ledger: &ledger{t: t}, processes: map[harness.Child]bool{}}
	s.ledgerURL = harness.ServeStreams(t, s.ledger)
	h.Net.Handle(apiHost, s.ledger.ServeHTTP)
	s.remotes = map[string]*harness.RemoteFixture{"remote": harness.ServeFixture(t, oldRevision), "remote2": harness.ServeFixture(t, newRevision)}
	for _, remote := range s.remotes {
		remote.AddFetchTool()
	}
	return s
}

// put installs a plugin of the kind that its id names, or its next version.
func (s *soak) put(id string) {
	version := fmt.Sprint("1.0.", s.versions.Add(1))
	switch strings.TrimRight(id, "0123456789") {
	case "stdio":
		s.h.InstallServer(id, harness.Fixture(s.t, "FIXTURE_FETCH", version))
	case "remote":
		s.h.InstallServer(id, M{"type": "http", "url": s.remotes[id].URL + "?" + version})
	case "pi":
		s.h.Install(harness.PI(id, soakPIScript, "agent.tool.register", "net.fetch").With(M{"version": version, "net": M{"domains": []string{apiHost}}}))
	case keyedPlugin:
		s.h.Install(probe(id, key("token")))
	case signedPlugin:
		s.h.Install(probe(id, signIn("account", nil)))
	case askingPlugin:
		s.h.Install(atVersion(probe(id), version))
		s.h.OK("PATCH", "/v1/plugins/"+id+"/policy", M{"approval": "ask"})
	default:
		s.h.Install(atVersion(probe(id), version))
	}
}

// callEach makes one call to each plugin, which starts it if need be.
func (s *soak) callEach(ids ...string) {
	for _, id := range ids {
		s.converse(soakRoutes[0], id, "").begin(0).succeeds()
	}
}

func (s *soak) change(id string) (done func()) {
	held, _ := s.changing.LoadOrStore(id, new(sync.Mutex))
	held.(*sync.Mutex).Lock()
	return held.(*sync.Mutex).Unlock
}
