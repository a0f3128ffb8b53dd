package search

import (
	"testing"
	"testing/synctest"
	"time"

	"plughost/domain/plugin"
)

func TestCacheKeepsOnlyThoseAtWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var cache Cache[int]
		builds := map[plugin.UserID]int{}
		get := func(user plugin.UserID) int {
			built, _ := cache.Get(user, 1, func() (int, error) {
				builds[user]++
				return builds[user], nil
			})
			return built
		}
		get("busy")
		time.Sleep(3 * idleAfter)
		if get("busy") != 1 {
			t.Error("a lone user's value was dropped")
		}
		get("idle")
		for range 5 {
			time.Sleep(idleAfter / 2)
			get("busy")
		}
		if busy, idle := get("busy"), get("idle"); busy != 1 || idle != 2 {
			t.Errorf("built %d times for the user at work and %d for the idle one, want 1 and 2", busy, idle)
		}
		cache.Forget("busy")
		if busy, idle := get("busy"), get("idle"); busy != 2 || idle != 2 {
			t.Errorf("after one was forgotten: built %d and %d times, want 2 and 2", busy, idle)
		}
	})
}
