package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"plughost/e2e/harness"
)

var (
	soakLength = flag.Duration("soak", 0, "how long TestSoak runs, and then it judges memory too; by default two short rounds")
	soakSeed   = flag.Uint64("soak-seed", 1, "the seed of TestSoak's acts")
)

const (
	// soakActors work at once, and together start an act each soakPace at most.
	soakActors = 4
	soakPace   = 50 * time.Millisecond
	// longRound outlasts the time for which the host bears with a client that does not read.
	longRound = 20 * time.Second
	// maxPooled is above what the host's pools keep after soakActors' bursts.
	maxPooled = 100
	// stragglers may be missing from the first sample, since they are still starting. An act that leaks goes past it.
	stragglers = 2
	// rostersKept is how many sessions' rosters the host remembers.
	rostersKept = 8192
	// heapAllowance is for bounded tables that are still filling, and for the noise of a sample.
	heapAllowance = 512 << 10
)

// deal plays every act by every route, and the costly ones by one route each, in a seeded order.
func (s *soak) deal(dice *rand.Rand, pace <-chan time.Time) {
	var deck []func()
	add := func(act soakAct, route soakRoute, lock sync.Locker) {
		own := rand.New(rand.NewPCG(dice.Uint64(), 0))
		deck = append(deck, func() {
			lock.Lock()
			defer lock.Unlock()
			act(s, route, own)
		})
	}
	for _, route := range soakRoutes {
		add((*soak).callAll, route, s.calm.RLocker())
		add((*soak).leaveARunningCall, route, s.calm.RLocker())
		add((*soak).comeAndGo, route, s.calm.RLocker())
		add(oneOf[soakAct](dice, (*soak).pasteKey, (*soak).signInAgain, (*soak).approve), route, s.calm.RLocker())
	}
	for _, act := range []soakAct{(*soak).pasteKey, (*soak).signInAgain, (*soak).approve, (*soak).replace, (*soak).replace, (*soak).passThrough} {
		add(act, oneOf(dice, soakRoutes...), s.calm.RLocker())
	}
	add((*soak).crash, oneOf(dice, soakRoutes...), &s.calm)
	dice.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })

	var actors sync.WaitGroup
	free := make(chan struct{}, soakActors)
	for _, act := range deck {
		<-pace
		free <- struct{}{}
		if s.t.Failed() {
			break
		}
		actors.Go(func() {
			defer func() { <-free }()
			act()
		})
	}
	if actors.Wait(); s.t.Failed() {
		s.t.FailNow()
	}
}

// populate installs and starts every plugin, and learns which processes a crash must spare.
func (s *soak) populate() {
	for _, id := range slices.Concat(steadyPlugins, []string{keyedPlugin, signedPlugin, askingPlugin}) {
		s.put(id)
	}
	s.h.SaveSecret(keyedPlugin, "token", secret)
	s.connectAccount("first@example.com")
	s.callEach(slices.Concat(steadyPlugins, []string{keyedPlugin, signedPlugin})...)
	console := s.h.Watch()
	defer console.Close()
	call := s.converse(soakRoutes[0], askingPlugin, s.agent.NewSession(M{})).begin(0)
	s.h.Choose(console.CardFor(call.Pending), "once")
	call.succeeds()

	// The spare worker is among these, until the next script takes it and is disabled.
	before, _ := s.h.Offspring()
	s.put("ghost2")
	s.callEach("ghost2")
	s.h.OK("POST", "/v1/plugins/ghost2/disable", nil)
	s.spared = slices.DeleteFunc(before, func(child harness.Child) bool { return !child.Runs() })
	s.h.OK("POST", "/v1/plugins/ghost2/enable", nil)
	for _, id := range fragilePlugins[1:] {
		s.put(id)
	}
}

// soakSample is what the host holds at a quiet point.
type soakSample struct {
	harness.Vitals
	Children, Processes int
}

func (s soakSample) within(limit soakSample) bool {
	return s.Goroutines <= limit.Goroutines+stragglers && s.Descriptors <= limit.Descriptors+stragglers && s.Processes <= limit.Processes
}

// settle waits until the host holds no more than limit, if that is set, and has stopped changing.
func (s *soak) settle(limit soakSample) soakSample {
	s.callEach(readyPlugins...)
	// Three fragile plugins have a process, and one worker is spare.
	children := len(s.spared) + 4
	var last soakSample
	for deadline := time.Now().Add(harness.Patience); ; time.Sleep(100 * time.Millisecond) {
		now := soakSample{Vitals: s.h.Vitals(), Children: s.noteProcesses(), Processes: s.countRunning()}
		if now == last && now.Children == children && now.Pooled <= maxPooled && (limit == soakSample{} || now.within(limit)) {
			return now
		}
		if last = now; time.Now().After(deadline) {
			s.t.Fatalf("the host holds %+v, and held %+v with %d children\n%s\n%s",
				now, limit, children, strings.Join(s.h.OpenFiles(), "\n"), s.h.Profile("goroutine?debug=1"))
		}
	}
}

// noteProcesses returns how many children the host has.
func (s *soak) noteProcesses() int {
	children, further := s.h.Offspring()
	for _, process := range slices.Concat(children, further) {
		s.processes[process] = true
	}
	return len(children)
}

func (s *soak) countRunning() (running int) {
	for process := range s.processes {
		if process.Runs() {
			running++
		}
	}
	return running
}

func needProc(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("reads /proc")
	}
}

// TestSoak keeps the heap's profiles if it is run with -artifacts.
func TestSoak(t *testing.T) {
	needProc(t)
	h := start(t, "--mcp-hold", "5m", "--idle-timeout", "1h")
	long := *soakLength > 0
	if long {
		h.Env = append(h.Env, "GODEBUG=memprofilerate=8192")
		h.Restart()
	}
	s := newSoak(t, h)
	s.populate()
	if long {
		// This cache would otherwise be filling for most of the run.
		for range rostersKept {
			s.agent.Wire("/mcp", oldRevision, M{})
		}
	}
	dice, pace := rand.New(rand.NewPCG(*soakSeed, 0)), time.NewTicker(soakPace)
	defer pace.Stop()

	var first soakSample
	var heaps []int
	for round, began := 0, time.Now(); round < 2 || time.Since(began) < *soakLength; round++ {
		stalled, opened := dialEvents(t, h, h.Token), time.Now()
		for s.deal(dice, pace.C); long && time.Since(opened) < longRound; {
			s.deal(dice, pace.C)
		}
		_ = stalled.CloseNow()
		expectNoCards(t, h)
		now := s.settle(first)
		first, heaps = cmp.Or(first, now), append(heaps, h.LiveHeap())
		sent, ran := s.ledger.totals()
		t.Logf("%5.0f s: %d calls, %d ran; %d goroutines, %d descriptors, %d pooled, %d processes, %d KiB live",
			time.Since(began).Seconds(), sent, ran, now.Goroutines, now.Descriptors, now.Pooled, now.Processes, heaps[round]>>10)
		if long {
			harness.Must(t, os.WriteFile(filepath.Join(t.ArtifactDir(), fmt.Sprintf("heap-%03d.pprof", round)), []byte(h.Profile("heap")), 0o600))
		}
	}
	// The first third is the warm-up. The least of several samples leaves out what was only passing through.
	if third := len(heaps) / 3; third > 0 && long {
		if middle, end := slices.Min(heaps[third:2*third]), slices.Min(heaps[len(heaps)-third:]); end > middle+heapAllowance {
			t.Errorf("the live heap grew from %d to %d KiB", middle>>10, end>>10)
		}
	}
	h.Stop()
	s.expectNothingLeft()
}
