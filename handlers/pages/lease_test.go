package pages

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestLeaseEndsOneTermAfterItsLastRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var all leases
		capability, _ := all.grant(terms{pluginID: "p"})
		first := all.find(capability)
		time.Sleep(leaseTerm / 2)
		renewedAt := time.Now()
		if renewed, _ := all.grant(terms{pluginID: "p"}); renewed != capability {
			t.Fatal("a renewal changed the capability")
		}
		<-first.life.Done()
		if lasted := time.Since(renewedAt); lasted != leaseTerm || all.find(first.capability) != nil {
			t.Fatalf("the lease lasted %s after its renewal, or is still found", lasted)
		}
		if next, _ := all.grant(terms{pluginID: "p"}); next == first.capability {
			t.Fatal("an expired capability came back")
		}
	})
}
