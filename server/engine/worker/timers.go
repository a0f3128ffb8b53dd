package worker

import (
	"math"
	"time"

	"plughost/server/engine/wire"
)

const never = time.Duration(math.MaxInt64)

// timers holds times since the worker started.
type timers struct {
	// next is when the script's first timer is due.
	next time.Duration
	// announced is when the host will wake the worker.
	announced time.Duration
}

func (w *worker) now() time.Duration { return time.Since(w.started) }

// runTimers gives a turn to each timer that is due. Those set meanwhile wait for the next Wake, so
// that an interval cannot keep calls out.
func (w *worker) runTimers() error {
	w.timers.announced = never
	for now := w.now(); w.timers.next <= now; {
		w.timers.next = never
		if err := w.turn(w.runtime.timer); err != nil {
			return err
		}
		if time.Since(w.flushed) > flushInterval {
			if err := w.yield(); err != nil {
				return err
			}
		}
	}
	return nil
}

// announceTimer asks to be woken earlier, never later: a needless Wake costs less than a frame for
// each timeout that is set and cleared.
func (w *worker) announceTimer() {
	if w.timers.next < w.timers.announced {
		w.timers.announced = w.timers.next
		w.send(wire.Counter(wire.Sleep, uint64(max(w.timers.next-w.now(), 0))))
	}
}
