package models

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnInvocationExpiresUnlessItIsRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := newInvocations()
		defer table.close()
		idle, slow := table.add("token", ImageGenerate, Model{}), table.add("token", ImageGenerate, Model{})
		err := table.start(slow, func(context.Context) (Image, error) {
			time.Sleep(2 * invocationLife)
			return Image{}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range []struct {
			wait       time.Duration
			idle, slow bool
		}{{invocationLife - time.Second, true, true}, {time.Minute, false, true}, {invocationLife, false, true}, {invocationLife, false, false}} {
			time.Sleep(step.wait)
			_, _, idleErr := table.find("token", idle.id)
			_, _, slowErr := table.find("token", slow.id)
			if (idleErr == nil) != step.idle || (slowErr == nil) != step.slow {
				t.Fatalf("at %+v: %v, %v", step, idleErr, slowErr)
			}
		}
		if table.add("another", ImageGenerate, Model{}); len(table.byToken) != 1 {
			t.Fatalf("%d tokens are remembered", len(table.byToken))
		}
	})
}
