package e2e

import "testing"

func TestTheTimerExampleRingsKeepsItsTimersAndNeedsNoNode(t *testing.T) {
	h := start(t)
	console := h.Watch()
	expectOutput(t, h.CLI("install", "timer", "--yes", "--approval", "allow"), "start_timer")
	h.Get("/v1/plugins/timer").Expect(t, "access.native", "", "unavailable", "[]")

	h.Call("timer", "start_timer", M{"label": "tea", "minutes": 0.001}).Expect(t, "result.id", "1")
	console.Next("ui.notify", "pluginId", "timer").Says(t, "@this", "Time is up", "tea")
	h.Call("timer", "start_timer", M{"minutes": -1}).Says(t, "message", "minutes must be")
	h.OK("PUT", "/v1/plugins/timer/settings", M{"minutes": 90})
	h.OK("POST", "/v1/command-palette/execute", M{"id": "plugin.timer.start"})
	h.Get("/v1/themes").Says(t, "themes.0.css", "--ds-accent")

	h.Restart()
	h.Call("timer", "cancel_timer", M{"id": 1}).Expect(t, "result.timers.#.label", `["90 min"]`)
}
