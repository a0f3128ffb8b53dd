package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"plughost/domain/call"
)

// A page is large because some clients read only the first.
const (
	maxPageTools = 1000
	maxPageBytes = 1 << 20
)

// maxPartDepth is within what clients' JSON readers take, some of which stop at 128 levels.
const maxPartDepth = 64

var errCursor = &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "That cursor is not from this list."}

// takeCursor hides the cursor from the SDK, which would read it as one of its own.
func takeCursor(request *sdk.ListToolsRequest) (cursor string) {
	if request.Params != nil {
		cursor, request.Params.Cursor = request.Params.Cursor, ""
	}
	return cursor
}

// fillPage adds tools until the page is full. A cursor is the last name of the page before.
func fillPage(page *sdk.ListToolsResult, named []*call.NamedTool, anyKeyword bool) {
	size := 0
	for i, t := range named {
		if i == maxPageTools || size > maxPageBytes {
			page.NextCursor = named[i-1].Name
			return
		}
		page.Tools = append(page.Tools, listed(t, anyKeyword))
		if t.Listed != nil {
			size += len(t.Listed.Definition)
		} else {
			size += len(t.Description) + len(t.Parameters)
		}
	}
}

// listed keeps what a server says of its tool, less any part that is malformed: for that, clients drop the whole list.
func listed(t *call.NamedTool, anyKeyword bool) *sdk.Tool {
	entry := &sdk.Tool{Name: t.Name, Description: t.Description, InputSchema: json.RawMessage(inputSchema(t, anyKeyword))}
	if t.Listed == nil {
		return entry
	}
	definition := members(t.Listed.Definition)
	entry.Title, entry.Annotations = text(definition["title"]), wellFormed[*sdk.ToolAnnotations](definition["annotations"])
	entry.Icons = wellFormed[[]sdk.Icon](definition["icons"])
	// A client that does its own asking goes by this hint, so it stands only where the host would go by it too.
	if entry.Annotations != nil {
		entry.Annotations.ReadOnlyHint = entry.Annotations.ReadOnlyHint && t.LowRisk
	}
	if schema := definition["outputSchema"]; describesObject(schema) {
		entry.OutputSchema = json.RawMessage(schema)
	}
	if meta := definition["_meta"]; meta.Kind() == '{' && readable(meta) {
		entry.Meta = sdk.Meta{}
		for key, value := range members(meta) {
			entry.Meta[key] = json.RawMessage(value)
		}
	}
	return entry
}

// inputSchema widens a schema to the shape that every client takes. With anyKeyword, which is for
// statelessRevision and a client of one plugin, an object's further conditions are left in.
func inputSchema(t *call.NamedTool, anyKeyword bool) jsontext.Value {
	plain := t.PlainSchema()
	if anyKeyword && !bytes.Equal(plain, t.Parameters) && members(t.Parameters)["properties"].Kind() == '{' && describesObject(t.Parameters) {
		return t.Parameters
	}
	return plain
}

// describesObject reports whether a schema is one of an object, and compiles with nothing fetched.
func describesObject(encoded jsontext.Value) bool {
	schema := wellFormed[*jsonschema.Schema](encoded)
	// The library would take "Type" for "type", which clients do not.
	if schema == nil || text(members(encoded)["type"]) != "object" {
		return false
	}
	_, err := schema.Resolve(nil)
	return err == nil
}

// wellFormed reads a value as the SDK's type for it, or gives the zero value.
func wellFormed[T any](encoded jsontext.Value) (zero T) {
	var value T
	if encoded == nil || !readable(encoded) || json.Unmarshal(encoded, &value) != nil {
		return zero
	}
	return value
}

// readable reports whether a strict reader takes the value.
func readable(encoded jsontext.Value) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(encoded))
	for decoder.StackDepth() <= maxPartDepth {
		if _, err := decoder.ReadToken(); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
	return false
}
