package quickpipe

import (
	"os"
	"runtime"
	"testing"
	"time"
)

func TestOnlySoManyPipesAreWideAtOnce(t *testing.T) {
	var pipes []*os.File
	for range 2 * maxWide {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		r.Close()
		Widen(w)
		pipes = append(pipes, w)
	}
	if count := wide.Load(); count != maxWide {
		t.Errorf("%d pipes are wide", count)
	}
	for _, pipe := range pipes {
		pipe.Close()
	}
	for giveUp := time.Now().Add(time.Minute); wide.Load() > 0; runtime.GC() {
		if time.Now().After(giveUp) {
			t.Fatal("closed pipes keep their places")
		}
	}
}
