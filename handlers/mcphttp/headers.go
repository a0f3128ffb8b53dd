// Package mcphttp holds what both ends of MCP over HTTP need: the headers that mirror a request.
package mcphttp

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"
)

const (
	annotation = "x-mcp-header"
	// maxDepth is far deeper than any real schema, and bounds the work on one.
	maxDepth = 64
	// prefix and suffix mark a value in base64.
	prefix, suffix = "=?base64?", "?="
)

// Param is an argument that is repeated in a header.
type Param struct {
	Header string
	Path   []string
}

// Params returns the arguments that a tool's input schema wants in headers, or says which annotation is invalid.
func Params(schema []byte) ([]Param, error) {
	if !bytes.Contains(schema, []byte(annotation)) {
		return nil, nil
	}
	var found []Param
	err := collect(gjson.ParseBytes(schema), nil, true, 0, &found)
	return found, err
}

// collect walks a schema. reachable says that only "properties" led to it.
func collect(schema gjson.Result, path []string, reachable bool, depth int, found *[]Param) (err error) {
	if depth > maxDepth || (!schema.IsObject() && !schema.IsArray()) {
		return nil
	}
	for keyword, value := range schema.ForEach {
		switch keyword.Str {
		case annotation:
			header := http.CanonicalHeaderKey("Mcp-Param-" + value.Str)
			if !reachable || len(path) == 0 || !httpguts.ValidHeaderFieldName(value.Str) || !primitive(schema.Get("type")) ||
				slices.ContainsFunc(*found, func(p Param) bool { return p.Header == header }) {
				return fmt.Errorf("%s %.80s must be a header name that is used once, on a string, integer or boolean property", annotation, value.Raw)
			}
			*found = append(*found, Param{header, path})
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas":
			for name, inner := range value.ForEach {
				if err = collect(inner, append(slices.Clip(path), name.Str), reachable && keyword.Str == "properties", depth+1, found); err != nil {
					break
				}
			}
		case "default", "examples", "const", "enum":
		default:
			err = collect(value, nil, false, depth+1, found)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func primitive(types gjson.Result) bool {
	return types.Exists() && !slices.ContainsFunc(types.Array(), func(t gjson.Result) bool {
		return !slices.Contains([]string{"string", "integer", "boolean", "null"}, t.Str)
	})
}

// In finds the argument among a call's.
func (p Param) In(arguments []byte) gjson.Result {
	value := gjson.ParseBytes(arguments)
	for _, name := range p.Path {
		value = value.Get(gjson.Escape(name))
	}
	return value
}

// SetParams repeats the arguments that are there.
func SetParams(header http.Header, params []Param, arguments []byte) {
	for _, param := range params {
		switch value := param.In(arguments); value.Type {
		case gjson.String:
			header.Set(param.Header, Encode(value.Str))
		case gjson.Number:
			text := value.Raw
			if strings.ContainsAny(text, ".eE") {
				text = strconv.FormatFloat(value.Num, 'f', -1, 64)
			}
			header.Set(param.Header, text)
		case gjson.True, gjson.False:
			header.Set(param.Header, value.Raw)
		default:
		}
	}
}

// Encode makes any text fit Mcp-Name or an Mcp-Param header.
func Encode(text string) string {
	if strings.TrimSpace(text) != text || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) ||
		(strings.HasPrefix(text, prefix) && strings.HasSuffix(text, suffix)) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
	}
	return text
}

// Decode undoes Encode.
func Decode(value string) (text string, ok bool) {
	rest, opens := strings.CutPrefix(value, prefix)
	if encoded, closes := strings.CutSuffix(rest, suffix); opens && closes {
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		return string(decoded), err == nil
	}
	return value, !strings.ContainsFunc(value, func(r rune) bool { return r > '~' })
}
