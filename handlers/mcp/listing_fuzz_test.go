package mcp

import (
	"encoding/json"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/call"
	"plughost/domain/plugin"
)

func FuzzAnyToolIsListedInAShapeThatClientsTake(f *testing.F) {
	for _, seed := range []string{
		`{"title":"T","annotations":{"readOnlyHint":true},"icons":[{"src":"a"}],"_meta":{"a":1},"inputSchema":{"type":"object","properties":{"a":{"type":"string"}}}}`,
		`{"inputSchema":{"anyOf":[{"$ref":"#"},{"$ref":"#/$defs/a"}],"$defs":{"a":{"properties":{"b":true},"required":["b"]}}},"outputSchema":{"type":"object","$ref":"#/x"}}`,
		`{"inputSchema":{"type":"object","properties":{"a":{"pattern":"(","default":1}},"oneOf":[null]},"outputSchema":{"type":"object","properties":{"a":null}},"icons":1}`,
		`{"inputSchema":{"type":"object","type":[],"properties":{"\ud83d":{}}},"_meta":{"a":1,"a":2}}`,
		`{"inputSchema":{"Type":"object","properties":{}}}`, `{"inputSchema":{"type":"object","properties":null}}`,
	} {
		f.Add([]byte(seed), true)
		f.Add([]byte(seed), false)
	}
	f.Fuzz(func(t *testing.T, definition []byte, anyKeyword bool) {
		if !json.Valid(definition) {
			return
		}
		tool := &call.NamedTool{Name: "t", Parameters: members(definition)["inputSchema"], Listed: &plugin.ListedTool{Definition: definition}}
		entry, err := json.Marshal(listed(tool, anyKeyword))
		schema := members(members(entry)["inputSchema"])
		if err != nil || !jsontext.Value(entry).IsValid() || text(schema["type"]) != "object" || schema["properties"].Kind() != '{' ||
			(!anyKeyword && schema["anyOf"] != nil) || string(members(members(entry)["annotations"])["readOnlyHint"]) == "true" {
			t.Fatalf("it is listed as %s (%v)", entry, err)
		}
	})
}
