package call

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxSchemaDepth is within what clients' JSON readers take, some of which stop at 128 levels.
	maxSchemaDepth = 64
	// maxSchemaBranches bounds the work on a schema whose references branch again and again.
	maxSchemaBranches = 256
)

// notAtRoot holds the keywords for which clients drop a tool or the whole list.
var notAtRoot = []string{"anyOf", "oneOf", "allOf", "not", "enum", "const", "if", "then", "else", "$ref"}

// PlainSchema returns the tool's schema as an object with properties, the one shape that every client takes.
// A schema of another shape is widened to that: the plugin is the authority on its arguments.
func (t *NamedTool) PlainSchema() jsontext.Value {
	var root map[string]any
	if json.Unmarshal(t.Parameters, &root, lenient) != nil || root == nil || depth(root) > maxSchemaDepth {
		return jsontext.Value(`{"type":"object","properties":{}}`)
	}
	if isPlain(root) && t.Parameters.IsValid() {
		return t.Parameters
	}
	flat := (&flattener{root: root, following: map[string]bool{}}).flatten(root)
	properties := map[string]any{}
	for name, choices := range flat.properties {
		if properties[name] = choices[0]; len(choices) > 1 {
			properties[name] = map[string]any{"anyOf": choices}
		}
	}
	for _, keyword := range notAtRoot {
		delete(root, keyword)
	}
	root["type"], root["properties"], root["required"] = "object", properties, slices.Sorted(maps.Keys(flat.required))
	if len(flat.required) == 0 {
		delete(root, "required")
	}
	// What was decoded encodes.
	plain, _ := json.Marshal(root, json.Deterministic(true))
	return plain
}

func depth(value any) (levels int) {
	switch value := value.(type) {
	case map[string]any:
		for _, member := range value {
			levels = max(levels, depth(member))
		}
	case []any:
		for _, item := range value {
			levels = max(levels, depth(item))
		}
	}
	return levels + 1
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func all[T any](values []any) bool {
	return !slices.ContainsFunc(values, func(value any) bool { return !is[T](value) })
}

func isPlain(root map[string]any) bool {
	has := func(keyword string) bool {
		_, present := root[keyword]
		return present
	}
	properties, hasProperties := root["properties"].(map[string]any)
	required, isList := root["required"].([]any)
	return root["type"] == "object" && !slices.ContainsFunc(notAtRoot, has) &&
		hasProperties && all[map[string]any](slices.Collect(maps.Values(properties))) && (isList || !has("required")) && all[string](required)
}

// shape is what a schema says of an object: the schemas that each property may have, and those that it must have.
type shape struct {
	properties map[string][]any
	required   map[string]bool
}

func (s shape) allow(name string, choices ...any) {
	for _, choice := range choices {
		if !slices.ContainsFunc(s.properties[name], func(other any) bool { return reflect.DeepEqual(choice, other) }) {
			s.properties[name] = append(s.properties[name], choice)
		}
	}
}

type flattener struct {
	root      map[string]any
	branches  int
	following map[string]bool
}

func (f *flattener) flatten(value any) shape {
	s := shape{map[string][]any{}, map[string]bool{}}
	schema, _ := value.(map[string]any)
	if f.branches++; f.branches > maxSchemaBranches {
		return s
	}
	own, _ := schema["properties"].(map[string]any)
	for name, property := range own {
		if !is[map[string]any](property) {
			property = map[string]any{}
		}
		s.allow(name, property)
	}
	for _, name := range list(schema["required"]) {
		if name, isText := name.(string); isText {
			s.required[name] = true
		}
	}
	// merge takes the properties of all the alternatives, and requires what each of them does.
	merge := func(alternatives ...any) {
		demands := map[string]int{}
		for _, alternative := range alternatives {
			branch := f.flatten(alternative)
			for name, choices := range branch.properties {
				if _, described := own[name]; !described {
					s.allow(name, choices...)
				}
			}
			for name := range branch.required {
				if demands[name]++; demands[name] == len(alternatives) {
					s.required[name] = true
				}
			}
		}
	}
	if reference, has := schema["$ref"].(string); has && !f.following[reference] {
		f.following[reference] = true
		merge(f.resolve(reference))
		delete(f.following, reference)
	}
	for _, part := range list(schema["allOf"]) {
		merge(part)
	}
	merge(list(schema["anyOf"])...)
	merge(list(schema["oneOf"])...)
	return s
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}

// resolve follows a reference within the schema, and gives nil for any other.
func (f *flattener) resolve(reference string) (value any) {
	pointer, local := strings.CutPrefix(reference, "#/")
	if !local {
		return nil
	}
	value = f.root
	for key := range jsontext.Pointer("/" + pointer).Tokens() {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}
