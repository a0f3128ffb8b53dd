package call

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"
)

func plainSchemaOf(schema string) string {
	return string((&NamedTool{Parameters: []byte(schema)}).PlainSchema())
}

func TestASchemaIsWidenedOnlyWhereClientsWouldDropIt(t *testing.T) {
	const none, kept = `{"type":"object","properties":{}}`, `{"type":"object","properties":{"z":{"anyOf":[]},"a":{}},"required":["z"]}`
	for schema, want := range map[string]string{
		kept: kept,
		"":   none,
		`{"properties":{"a":` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + `}}`:                                           none,
		`{"properties":{"a":true},"required":true,"description":"d"}`:                                                                `{"description":"d","properties":{"a":{}},"type":"object"}`,
		`{"oneOf":[{"properties":{"k":{"const":1},"a":{}},"required":["k","a"]},{"properties":{"k":{"const":2}},"required":["k"]}]}`: `{"properties":{"a":{},"k":{"anyOf":[{"const":1},{"const":2}]}},"required":["k"],"type":"object"}`,
		`{"allOf":[{"$ref":"#/$defs/a"},{"required":["b"]}],"$defs":{"a":{"properties":{"a":{}},"$ref":"#/$defs/a"}}}`:               `{"$defs":{"a":{"$ref":"#/$defs/a","properties":{"a":{}}}},"properties":{"a":{}},"required":["b"],"type":"object"}`,
	} {
		if got := plainSchemaOf(schema); got != want {
			t.Errorf("%.100s\n got %s\nwant %s", schema, got, want)
		}
	}
}

func TestAnySchemaIsPublishedPlain(t *testing.T) {
	keys := rapid.SampledFrom([]string{"type", "properties", "required", "anyOf", "oneOf", "allOf", "$ref", "a"})
	var value func(levels int) *rapid.Generator[any]
	value = func(levels int) *rapid.Generator[any] {
		leaf := rapid.SampledFrom([]any{nil, true, 1, "object", "a", "#/a", "#/properties"})
		if levels == 0 {
			return leaf
		}
		return rapid.OneOf(leaf, rapid.SliceOfN(value(levels-1), 0, 3).AsAny(), rapid.MapOfN(keys, value(levels-1), 0, 4).AsAny())
	}
	schemas := rapid.MapOf(keys, value(3))
	rapid.Check(t, func(t *rapid.T) {
		schema, _ := json.Marshal(schemas.Draw(t, "schema"))
		var published struct {
			Type       string                    `json:"type"`
			Properties map[string]map[string]any `json:"properties"`
			Required   []string                  `json:"required"`
			Other      map[string]any            `json:",embed"`
		}
		err := json.Unmarshal([]byte(plainSchemaOf(string(schema))), &published)
		delete(published.Other, "a")
		if err != nil || published.Type != "object" || published.Properties == nil || len(published.Other) > 0 {
			t.Fatalf("%s gives %s (%v)", schema, plainSchemaOf(string(schema)), err)
		}
	})
}
