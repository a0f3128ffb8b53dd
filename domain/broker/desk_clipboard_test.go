package broker

import (
	"strings"
	"testing"
	"testing/synctest"

	"plughost/domain/event"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

func TestLargeTextsUseUpAPluginsCopiesSooner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for size, want := range map[int]int{10: 100, 1 << 20: 5} {
			h := &host{Broker: &Broker{Hub: new(event.Hub), Desk: new(Desk)}, scope: setup.Scope{Plugin: new(plugin.Plugin)}}
			in := clipboardInput{Text: strings.Repeat("x", size)}
			for i := range want + 1 {
				if _, err := h.writeClipboard(t.Context(), in); (i < want && err != nil) || (i == want && plugin.CodeOf(err) != plugin.CodeRateLimited) {
					t.Fatalf("text %d of %d bytes: %v", i+1, size, err)
				}
			}
		}
	})
}
