package engine

import (
	"testing"

	"plughost/server/engine/wire"
)

func TestWhatWaitsForAPersonHoldsUpNothingElse(t *testing.T) {
	for _, c := range []struct{ capability, waiting, other string }{
		{"fs", `{"root":"workdir","path":"a"}`, `{"root":"data","path":"a"}`},
		{"fs", `{"root":"workdir","path":"a"}`, `{"root":"workdir","path":"b"}`},
		{"origin", `{"method":"POST","path":"/oauth/k/connect?x"}`, `{"method":"GET","path":"/oauth"}`},
		{"origin", `{"method":"POST","path":"/connections/k"}`, `{"method":"GET","path":"/connections"}`},
	} {
		lane := func(body string) string { return laneOf(wire.Frame{Name: c.capability, Body: []byte(body)}) }
		if lane(c.waiting) == lane(c.other) {
			t.Errorf("%s shares its lane with %s", c.waiting, c.other)
		}
	}
}

func TestAPanelThatIsOpeningDoesNotHoldUpTheSettings(t *testing.T) {
	lane := func(capability string) string { return laneOf(wire.Frame{Name: capability}) }
	for _, pair := range [][2]string{{"plugin.setSettings", "plugin.getSettings"}, {"bus.subscribe", "bus.publish"}, {"ui.closePanel", "ui.openPanel"}} {
		if lane(pair[0]) == "" || lane(pair[0]) != lane(pair[1]) {
			t.Errorf("%s can overtake %s", pair[1], pair[0])
		}
	}
	if lane("ui.openPanel") == lane("plugin.getSettings") {
		t.Error("the settings wait for the panel")
	}
}
