package e2e

import (
	"fmt"
	"testing"

	"plughost/e2e/harness"
)

func piWithSettings() harness.Ghost {
	return harness.PIProbe("p").With(M{"contributes": M{
		"commands": []M{{"id": "open", "title": "Open"}},
		"settings": []M{
			{"key": "greeting", "title": "Greeting", "type": "string", "default": "hi"},
			{"key": "count", "title": "Count", "type": "number", "default": 1},
			{"key": "loud", "title": "Loud", "type": "boolean"},
			{"key": "extra", "title": "Extra", "type": "json"},
			{"key": "size", "title": "Size", "type": "select", "enum": []M{{"label": "S", "value": "s"}, {"label": "2", "value": 2}}},
			{"key": "key", "title": "Key", "type": "shortcut", "command": "open"},
		},
	}})
}

func TestTheOwnerWritesOnlyDeclaredSettingsOfTheRightType(t *testing.T) {
	h := start(t)
	h.Install(piWithSettings())
	const path = "/v1/plugins/p/settings"
	console := h.Watch()
	piEval(t, h.Client, "p", `state.heard = new Promise((resolve) => pi.events.on("plugin:settingsChanged", resolve));
		await pi.plugin.setSettings({notes: "private"})`)
	for _, wrong := range []M{
		{"notes": "x"}, {"greeting": nil}, {"count": "2"}, {"loud": 1}, {"size": "2"}, {"size": []int{2}}, {"key": "K"}, {"key": "Cmd+K"},
	} {
		wrong["extra"] = "part of a refused change"
		h.Do("PATCH", path, wrong).Fails(t, 400, "INVALID_ARGUMENT")
	}
	h.NewAgent(nil).Do("PATCH", path, M{"count": 2}).Fails(t, 403, "PERMISSION_DENIED")
	h.Get(path).Expect(t, "settings.#", "6", "values", `{"greeting":"hi","count":1}`)

	h.OK("PUT", path, []byte(`{"count":12345678901234567890.10,"size":2,"key":"Mod+Shift+K","extra":[null]}`))
	console.Next("plugin.changed", "pluginId", "p", "reason", "settings")
	piEval(t, h.Client, "p", `return state.heard`).Expect(t, "greeting", "hi", "size", "2", "notes", "private")

	harness.Contains(t, h.CLI("settings", "p", "greeting=42", "loud=true", "size=s", "--json").Stdout, `"greeting":"42"`, `"loud":true`, `"size":"s"`)
	harness.Contains(t, h.CLI("settings", "p").Stdout, "12345678901234567890.10", "Mod+Shift+K")
	harness.Contains(t, h.CLI("settings", "p", "count=many").Stderr, `number setting "count"`)
}

func TestPISettingsMergeAtomicallyAndLastUntilUninstall(t *testing.T) {
	h := start(t)
	h.Install(piWithSettings())
	var writers []*harness.Pending
	for i := range 8 {
		writers = append(writers, h.Begin("p", "run", M{"code": fmt.Sprintf(`await pi.plugin.setSettings({k%d: %[1]d})`, i)}))
		h.OK("PATCH", "/v1/plugins/p/settings", M{"count": i})
	}
	for _, writer := range writers {
		writer.Wait().Expect(t, "ok", "true")
	}
	piEval(t, h.Client, "p", piOutcomes(
		`pi.plugin.setSettings({greeting: null, tree: {a: 1}, big: "x".repeat(1 << 20), half: "😀"[0]})`, `pi.plugin.setSettings({tree: {b: 2}})`,
		`pi.plugin.setSettings([1])`, `pi.plugin.setSettings()`,
	)).Expect(t, "@this", "ok ok INVALID_ARGUMENT INVALID_ARGUMENT")

	h.Install(piWithSettings().With(M{"version": "2.0.0"}))
	h.Restart()
	piEval(t, h.Client, "p", `const s = await pi.plugin.getSettings();
		return [Object.keys(s).length, s.count, s.greeting, s.tree, s.big.length, s.half.length]`).Expect(t, "@this", `[13,7,null,{"b":2},1048576,1]`)
	h.OK("DELETE", "/v1/plugins/p", nil)
	h.Install(piWithSettings())
	piEval(t, h.Client, "p", `return pi.plugin.getSettings()`).Expect(t, "@this", `{"greeting":"hi","count":1}`)
}
