package engine

import (
	"fmt"
	"math"
	"sync/atomic"
	"time"
)

const (
	// watchInterval is how often a busy worker is looked at. An idle one never is.
	watchInterval = 250 * time.Millisecond
	// turnGrace lets an overdue worker end itself first, which gives the better reason.
	turnGrace = 2 * time.Second
	// startGrace is added while loading, for a process that starts on a busy machine.
	startGrace = 10 * time.Second
	// minSleep keeps a chain of zero timeouts from spinning the host.
	minSleep = time.Millisecond
)

// watchdog holds the host's two clocks for a worker: the alarm for the script's timers, and the
// limit on a turn. The engine stops an overdue script itself, but not within every native function.
type watchdog struct {
	alarm *time.Timer
	busy  chan struct{}
	// sent and finished count frames; turns counts the worker's reports of having yielded.
	sent, finished, turns atomic.Uint64
}

func newWatchdog() *watchdog {
	return &watchdog{alarm: stoppedTimer(), busy: make(chan struct{}, 1)}
}

func stoppedTimer() *time.Timer {
	timer := time.NewTimer(math.MaxInt64)
	timer.Stop()
	return timer
}

func (w *watchdog) expect(sent uint64) {
	w.sent.Store(sent)
	signal(w.busy)
}

func (w *watchdog) yielded(finished uint64) {
	w.finished.Store(finished)
	w.turns.Add(1)
}

func (w *watchdog) setAlarm(nanoseconds uint64) {
	w.alarm.Reset(max(time.Duration(min(nanoseconds, math.MaxInt64)), minSleep))
}

func (p *process) watch() {
	w, look := p.watchdog, stoppedTimer()
	// busy is nil while the worker is being watched, so that calls do not wake this goroutine.
	busy := w.busy
	var turns uint64
	// stalled adds up intervals rather than read a clock, so a pause of the whole machine is no stall.
	var stalled time.Duration
	for {
		select {
		case <-p.ctx.Done():
			return
		case <-w.alarm.C:
			p.outbox.requestWake()
		case <-busy:
			busy, stalled = nil, 0
			look.Reset(watchInterval)
		case <-look.C:
			if w.finished.Load() == w.sent.Load() {
				busy = w.busy
				continue
			}
			stalled += watchInterval
			if now := w.turns.Load(); now != turns {
				turns, stalled = now, 0
			}
			if limit, grace := p.turnLimit(); stalled > limit+grace {
				p.kill(fmt.Sprintf("the script ran for %v without yielding, and its process was killed", limit))
			}
			look.Reset(watchInterval)
		}
	}
}

func (p *process) turnLimit() (limit, grace time.Duration) {
	if p.isLoaded() {
		return p.limits.Turn, turnGrace
	}
	return p.limits.Load, startGrace
}
