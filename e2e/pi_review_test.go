package e2e

import (
	"testing"

	"plughost/e2e/harness"
)

func TestTheReviewOfAPIPluginShowsItsFilesNativeCodeAndWhatIsNew(t *testing.T) {
	h := start(t)
	first := harness.PI("demo.notes", "", "fs.write", "ui.theme").WithFile("ink.css", `@import "more.css";`).With(M{
		"fs": M{"write": M{"scope": []string{"notes/**"}}},
		"contributes": M{
			"agentTools": []M{{"name": "save_note", "description": "Saves."}},
			"themes":     []M{{"id": "ink", "label": "Ink", "path": "ink.css"}},
		},
	})
	expectOutput(t, h.CLI("install", first.Folder(t), "--yes"),
		"save_note", "write notes/** in the working directory without asking", "theme ink: The theme could load or run something")
	h.Get("/v1/plugins/demo.notes").Expect(t, "approval", "ask")

	wider := first.OnNode().With(M{"fs": M{"write": M{"scope": []string{"notes/**", "*.md"}}}})
	expectFailure(t, h.CLI("install", wider.Folder(t)), "--yes")
	h.Do("POST", "/v1/plugins", M{"path": wider.Folder(t)}).Expect(t,
		"review.added.permissions", "[]", "review.added.files.0.scope", `["*.md"]`, "review.added.native.network", "none")
	expectOutput(t, h.CLI("install", wider.Folder(t), "--yes"), "+ Native code", "runs on Node", "no network")
}
