package server

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// busyHeadroom is the garbage that a busy host may make between collections. Go allows as much as is live, which
	// for our small heap means a collection every few dozen large calls.
	busyHeadroom = 32 << 20
	// busyGap tells a busy host by the time between its collections. An idle one is collected every two minutes.
	busyGap = 2 * time.Second
	// leastHeap is the heap below which Go does not scale its goal.
	leastHeap = 4 << 20
)

// PaceCollector trades memory for speed, but only while the host is busy. It leaves a GOGC of the owner's alone.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		afterNextCollection(time.Time{})
	}
}

func afterNextCollection(previous time.Time) {
	runtime.AddCleanup(new(*byte), func(previous time.Time) {
		percent := uint64(100)
		if time.Since(previous) < busyGap {
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			metrics.Read(live)
			percent = max(percent, 100*busyHeadroom/max(live[0].Value.Uint64(), leastHeap))
		}
		debug.SetGCPercent(int(percent))
		afterNextCollection(time.Now())
	}, previous)
}
