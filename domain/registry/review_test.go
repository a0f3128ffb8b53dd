package registry

import (
	"strconv"
	"testing"

	"plughost/domain/plugin"
)

func TestAFullHostTakesOnlyUpdates(t *testing.T) {
	var r Registry
	byID := map[string]entry{}
	r.plugins.Store(newInstalled(byID))
	for i := range maxPlugins {
		if err := r.requireRoom(strconv.Itoa(i)); err != nil {
			t.Fatal(err)
		}
		byID[strconv.Itoa(i)] = entryOf(new(plugin.Plugin))
	}
	if added, updated := r.requireRoom("new"), r.requireRoom("0"); plugin.CodeOf(added) != plugin.CodeLimitExceeded || updated != nil {
		t.Errorf("a new plugin: %v; an update: %v", added, updated)
	}
}
