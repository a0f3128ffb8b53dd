package script

import (
	"io/fs"
	"strings"
	"testing"
)

func FuzzAProgramHoldsOnlyThePackagesFiles(f *testing.F) {
	f.Add("#!/bin/node\nrequire('./lib'); import('../outside'); `${require(\"./plain\")}`; a = /require('fs')/ / 2", "./lib/../data.json")
	f.Add(`import a from "./esm.js"; export * from "./own"; pi?.workspace; "\`, "./a/../../main.js")
	f.Fuzz(func(t *testing.T, source, specifier string) {
		files := packageOf(source)
		program, err := Collect(files, "main.js")
		if err != nil {
			t.Fatal(err)
		}
		seen := map[string]bool{}
		for _, module := range program.Modules {
			if files[module.Path] == nil || seen[module.Path] {
				t.Fatalf("it holds %q", module.Path)
			}
			seen[module.Path] = true
		}
		if got, _ := Inspect(packageOf("/* "+strings.ReplaceAll(source, "*/", "* /")+" */"), "main.js"); got != (Needs{}) {
			t.Fatalf("a comment needs %+v", got)
		}
		if name, found := Resolve("lib/index.js", specifier, func(string) bool { return true }); found && !fs.ValidPath(strings.ToValidUTF8(name, "?")) {
			t.Fatalf("it leads to %q", name)
		}
	})
}
