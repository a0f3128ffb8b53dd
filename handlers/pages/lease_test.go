package pages

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestLeaseEndsOneTermAfterItsLastRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var all leases
		first, _ := all.grant(terms{pluginID: "p"})
		time.Sleep(leaseTerm / 2)
		renewedAt := time.Now()
		if renewed, _ := all.grant(terms{pluginID: "p"}); renewed != first {
			t.Fatal("a renewal changed the capability")
		}
		<-first.life.Done()
		if lasted := time.Since(renewedAt); lasted != leaseTerm || all.find(first.capability) != nil {
			t.Fatalf("the lease lasted %s after its renewal, or is still found", lasted)
		}
		if next, _ := all.grant(terms{pluginID: "p"}); next.capability == first.capability {
			t.Fatal("an expired capability came back")
		}
	})
}
