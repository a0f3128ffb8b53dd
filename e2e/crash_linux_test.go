package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"plughost/e2e/harness"
)

const (
	// crashArgument is in the arguments of the calls that are under way at each kill.
	crashArgument = "argument-7d1e40c9b2"
	// maxKillDelay spreads the kill over the write that follows the chosen one.
	maxKillDelay = 60 * time.Millisecond
)

// TestAKilledHostKeepsEveryAcknowledgedWrite takes PLUGHOST_CRASH_ROUNDS and PLUGHOST_CRASH_SEED. The seed chooses
// the writes, and after which of them the kill comes; the instruction that it meets is up to the scheduler.
func TestAKilledHostKeepsEveryAcknowledgedWrite(t *testing.T) {
	needWorkerNode(t)
	t.Parallel()
	rounds, seed := crashSetting(t, "PLUGHOST_CRASH_ROUNDS", 4), crashSetting(t, "PLUGHOST_CRASH_SEED", 1)
	h, family := harness.Unstarted(t), newCrashFamily()
	h.Launcher = family.launcher()
	h.ServeUntilCleanup()
	packages := &crashPackages{files: map[string]map[string]string{}}
	lanes := crashLanes(t, h, packages)
	h.InstallServer("server", harness.Fixture(t))
	h.Install(withWorkers(probe("workers"), nil))
	fixed := len(packagesOnDisk(t, h))

	// Once with every kind of process up: the host, a ghost, and a supervisor, a program and its child for each native one.
	runCrashProcesses(t, h)
	if running := family.living(); len(running) < 8 {
		t.Fatalf("only these processes carry the mark: %q", running)
	}
	for round := range rounds {
		random := rand.New(rand.NewPCG(uint64(seed), uint64(round)))
		killAmidWrites(t, h, lanes, lanes[round%len(lanes)], random)
		family.awaitNone(t)
		expectNoArgumentsOnDisk(t, h)
		h.Serve()
		expectNoCrashLeftovers(t, h)
		for _, lane := range lanes {
			lane.verify(t)
		}
		packages.expectWhole(t, h, fixed)
		if t.Failed() {
			t.Fatalf("in round %d of seed %d", round, seed)
		}
	}
	runCrashProcesses(t, h)
	for _, lane := range lanes {
		t.Logf("%-8s %5d acknowledged; cut short: %3d there, %3d absent", lane.name, lane.acknowledged, lane.landed, lane.lost)
	}
}

func crashSetting(t *testing.T, variable string, usual int) int {
	if os.Getenv(variable) == "" {
		return usual
	}
	value, err := strconv.Atoi(os.Getenv(variable))
	harness.Must(t, err)
	return value
}

// killAmidWrites lets every lane write until the host dies, shortly after the pacer has had some writes acknowledged.
func killAmidWrites(t *testing.T, h *harness.Host, lanes []*crashLane, pacer *crashLane, random *rand.Rand) {
	writes, delay := 1+random.IntN(4), time.Duration(random.Int64N(int64(maxKillDelay)))
	due := make(chan struct{})
	var writers sync.WaitGroup
	var killed atomic.Bool
	for _, lane := range lanes {
		own := rand.New(rand.NewPCG(random.Uint64(), 0))
		writers.Go(func() {
			reached := sync.OnceFunc(func() {
				if lane == pacer {
					close(due)
				}
			})
			defer reached()
			for n := 1; lane.step(t, own, &killed); n++ {
				if n == writes {
					reached()
				}
			}
		})
	}
	for _, call := range crashProcessCalls {
		writers.Go(func() { h.Call(call.id, call.tool, call.args) })
	}
	<-due
	time.Sleep(delay)
	killed.Store(true)
	h.Kill()
	writers.Wait()
}

// Each of these starts native code, which starts a child of its own.
var crashProcessCalls = []struct {
	id, tool, okAt string
	args           M
}{
	{"server", "spawn", "ok", M{"text": crashArgument}},
	{"workers", "send", "result.ok", workerRequest(`// ` + crashArgument + `
		await new Promise((resolve, reject) => require("node:child_process").spawn("/bin/sleep", ["300"], {detached: true, stdio: "ignore"})
			.on("spawn", resolve).on("error", reject));
		return true`)},
}

func runCrashProcesses(t *testing.T, h *harness.Host) {
	for _, call := range crashProcessCalls {
		h.Call(call.id, call.tool, call.args).Expect(t, call.okAt, "true")
	}
}

// crashFamily finds all that descends from a host, whatever its parent, session or environment has become,
// by a limit that Linux hands down and no longer enforces.
type crashFamily struct{ mark string }

func newCrashFamily() crashFamily { return crashFamily{strconv.Itoa(1<<30 + rand.IntN(1<<30))} }

func (f crashFamily) launcher() []string { return []string{"prlimit", "--locks=" + f.mark, "--"} }

func (f crashFamily) living() (processes []string) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		if limits, _ := os.ReadFile(folder + "/limits"); strings.Contains(string(limits), " "+f.mark+" ") {
			if stat, err := os.ReadFile(folder + "/stat"); err == nil && !strings.Contains(string(stat), ") Z ") {
				processes = append(processes, fmt.Sprintf("%.40s", stat))
			}
		}
	}
	return processes
}

func (f crashFamily) awaitNone(t *testing.T) {
	for deadline := time.Now().Add(harness.Patience); len(f.living()) > 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("these outlived the host: %q", f.living())
		}
	}
}

// expectNoArgumentsOnDisk reads the home directory as the kill left it, the write-ahead log and temporary files included.
func expectNoArgumentsOnDisk(t *testing.T, h *harness.Host) {
	harness.Must(t, filepath.WalkDir(h.Home(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.Contains(string(content), crashArgument) {
			t.Errorf("%s holds a call's arguments", path)
		}
		return err
	}))
}

// expectNoCrashLeftovers runs just after a start, when only the server's survey may be using a temporary folder.
func expectNoCrashLeftovers(t *testing.T, h *harness.Host) {
	for pattern, most := range map[string]int{
		"*": 16, "tmp/*": 1, "tmp/upload-*": 0, "packages/staging-*": 0, "plugin-data/.*": 0, "plugin-data/*": 1, "native-data/*": 2,
	} {
		if found, _ := filepath.Glob(filepath.Join(h.Dir, pattern)); len(found) > most {
			t.Errorf("%s should be at most %d entries: %q", pattern, most, found)
		}
	}
	if wal, err := os.Stat(filepath.Join(h.Dir, "plughost.db-wal")); err == nil && wal.Size() > 8<<20 {
		t.Errorf("the write-ahead log has %d bytes", wal.Size())
	}
}

func packagesOnDisk(t *testing.T, h *harness.Host) []string {
	folders, err := filepath.Glob(filepath.Join(h.Dir, "packages", "*"))
	harness.Must(t, err)
	return folders
}

// crashPackages knows every version that the lanes have sent, and which of them the host should have.
type crashPackages struct {
	mu    sync.Mutex
	files map[string]map[string]string // by label
	lanes []*crashLane
}

func (p *crashPackages) expectWhole(t *testing.T, h *harness.Host, fixed int) {
	var want, got []string
	for _, lane := range p.lanes {
		for version := range strings.FieldsSeq(lane.state) {
			want = append(want, lane.name+" "+version)
		}
	}
	folders := packagesOnDisk(t, h)
	for _, folder := range folders {
		label, _ := os.ReadFile(filepath.Join(folder, "label.txt"))
		for name, content := range p.files[string(label)] {
			if stored, err := os.ReadFile(filepath.Join(folder, name)); string(stored) != content {
				t.Errorf("%s of %s is not whole (%v)", name, label, err)
			}
		}
		if len(label) > 0 {
			got = append(got, string(label))
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	if !slices.Equal(got, want) || len(folders) != fixed+len(want) {
		t.Errorf("the store has %d packages, among them %q; want %d and %q", len(folders), got, fixed, want)
	}
}
