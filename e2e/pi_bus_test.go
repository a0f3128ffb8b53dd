package e2e

import (
	"testing"

	"plughost/e2e/harness"
)

func piOnBus(id string, permissions ...string) harness.Ghost {
	return harness.PIProbe(id, append(permissions, "bus.publish", "bus.subscribe")...).With(M{"contributes": M{"bus": M{
		"publish": []string{"notes.saved", "notes.saved.twice"}, "subscribe": []string{"notes.*"},
	}}})
}

const piListens = `state.heard = new Promise(async (resolve) => { state.stop = await pi.bus.subscribe("notes.*", resolve); state.ready() });
	await new Promise((resolve) => { state.ready = resolve })`

func TestTheBusCarriesOnlyDeclaredTopicsWithinItsLimits(t *testing.T) {
	h := start(t)
	h.Install(piOnBus("speaker"))
	h.Install(piOnBus("listener"))
	piEval(t, h.Client, "speaker", piListens)
	piEval(t, h.Client, "listener", piListens)
	piEval(t, h.Client, "speaker", `return [await pi.bus.publish("notes.saved.twice"), await pi.bus.publish("notes.saved", {n: 1})]`).
		Expect(t, "#.delivered", "[0,1]", "1.ok", "true")
	piEval(t, h.Client, "listener", `return state.heard`).Expect(t, "topic", "notes.saved", "from", "speaker", "payload.n", "1").Says(t, "at", "Z")

	piEval(t, h.Client, "speaker", piOutcomes(
		`pi.bus.publish("notes.lost")`, `pi.bus.subscribe("notes.**", () => {})`, `pi.bus.subscribe("notes.lost", () => {})`,
		`pi.bus.publish("notes.*")`, `pi.bus.subscribe("**.a", () => {})`, `pi.bus.publish("notes.saved", "x".repeat(64 << 10))`,
	)).Expect(t, "@this", "PERMISSION_DENIED PERMISSION_DENIED ok INVALID_ARGUMENT INVALID_ARGUMENT INVALID_ARGUMENT")
	expectPIAudit(t, h, "speaker", "bus.publish", "notes.lost", "PERMISSION_DENIED")
	expectPIAudit(t, h, "speaker", "bus.subscribe", "notes.**", "PERMISSION_DENIED")
	piEval(t, h.Client, "speaker", `let n = 2; try { for (; n < 20; n++) await pi.bus.subscribe("notes.*", () => {}) } catch (e) { return n + e.code }`).
		Expect(t, "@this", "16LIMIT_EXCEEDED")
	piEval(t, h.Client, "speaker", `for (let i = 0; i < 300; i++) await pi.bus.publish("notes.saved")`).Expect(t, "code", "RATE_LIMITED")
}

func TestASubscriptionEndsWithItsPermissionOrItsProcess(t *testing.T) {
	h := start(t)
	h.Install(piOnBus("speaker"))
	h.Install(piOnBus("listener", "fs.read.workspace"))
	expectDelivered := func(want string) {
		t.Helper()
		piEval(t, h.Client, "speaker", `return pi.bus.publish("notes.saved")`).Expect(t, "delivered", want)
	}
	piEval(t, h.Client, "listener", piListens)
	session := h.NewSession(M{"workdir": t.TempDir()})
	h.OK("POST", "/v1/calls", M{"ghost_id": "listener", "tool": "run", "session_id": session, "args": M{"code": piListens + `; return pi.workspace.get()`}}).
		Says(t, "result.path", t.Name())
	expectDelivered("1")
	setPIPermission(h, "listener", "revoke", "bus.subscribe")
	expectDelivered("0")
	setPIPermission(h, "listener", "grant", "bus.subscribe")
	piEval(t, h.Client, "listener", `await state.stop?.();`+piListens)
	expectDelivered("1")
	h.OK("DELETE", "/v1/plugins/listener", nil)
	expectDelivered("0")
}

func TestAWedgedSubscriberHoldsUpNoPublisher(t *testing.T) {
	h := start(t)
	h.Install(piOnBus("speaker"))
	h.Install(piOnBus("listener"))
	piEval(t, h.Client, "listener", `for (let i = 0; i < 4; i++) await pi.bus.subscribe("notes.*", () => { for (;;); })`)
	piEval(t, h.Client, "speaker", `let n = 0; for (; n < 50; n++) await pi.bus.publish("notes.saved", "x".repeat(60000)); return n`).Expect(t, "@this", "50")
	h.Kill()
}
