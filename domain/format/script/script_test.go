package script

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
)

func packageOf(main string) fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"main.js":          main,
		"plain.js":         `require("./main"); exports.a = 1`,
		"data.json":        `{"process": "require('fs')"}`,
		"lib/index.js":     `require("../deep")`,
		"deep.js":          `require("fs"); pi.workspace.get()`,
		"esm.js":           `export const a = 1`,
		"own/package.json": `{"main": "other.js"}`,
		"addon.node":       "",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func TestInspect(t *testing.T) {
	for want, scripts := range map[Needs][]string{
		{}: {
			"", "\uFEFF#!/usr/bin/env node\nmodule.exports = {}",
			`require("./plain"); require('./data.json'); require("./data"); require("./missing")`,
			`import { a } from "./esm.js"; export * from "./esm.js"; export function onLoad() {}`,
			"// require('fs')\n/* process */ 'Buffer'; `__dirname ${1} pi.workspace.get()`",
			`job.process(); job?.require("fs"); x = { process: 1, import: 2, export: 3 }`,
			`if (a) /process'/.test(b); c = d.split(/["']Buffer/); return /global/`,
		},
		{Node: true}: {
			`require("fs")`, `require("node:path")`, `import x from "left-pad"`, `import "os"`, `export { a } from "os"`,
			`require(name)`, `require("./" + name)`, "require(`./${name}`)", `const load = require`, `import("./esm.js")`,
			`Buffer.from("")`, "`${process.pid}`", `globalThis.process`, `a ? process : b`, `x = { process }`, `proc\u0065ss`,
			`a = b / process.pid / c`, `a = (b) / process.pid / c`, `a.return / process.pid / c`, `module.require("fs")`,
			`import.meta.url`, `setInterval(f).unref()`, `require("../outside")`, `require("./addon")`, `require("./own")`,
			`require("./esm.js")`, `import "./plain.js"`, `"unterminated`,
			strings.Repeat(`require("./missing");`, maxLinks+1), strings.Repeat("(", MaxEmbedded+1),
		},
		{Workspace: true}:             {`pi.workspace.get()`, `const { workspace } = pi; workspace?.get()`, `const w = pi.workspace`, `pi["workspace"].get()`},
		{Node: true, Workspace: true}: {`require("./lib")`, `require("./lib/")`, `import("./deep.js")`},
	} {
		for _, main := range scripts {
			if got, err := Inspect(packageOf(main), "./main.js"); got != want || err != nil {
				t.Errorf("%.80q needs %+v (%v), want %+v", main, got, err, want)
			}
		}
	}
	if _, err := Inspect(packageOf(""), "absent.js"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing entry gave %v", err)
	}
}

func TestAnyTextIsInspectedAndACommentNeedsNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"require", "import", "export", "from", "process", "pi.workspace", "(", ")", "{", "}", "${", "`", `"`, "'", "/", `\`, ".", " ", `"./lib"`, "\x00", "\xf0",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		if _, err := Inspect(packageOf(text), "main.js"); err != nil {
			t.Fatal(err)
		}
		if got, _ := Inspect(packageOf("/* "+text+"    */"), "main.js"); got != (Needs{}) {
			t.Fatalf("a comment needs %+v", got)
		}
	})
}
