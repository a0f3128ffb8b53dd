package consent

import (
	"net/url"
	"strings"
)

// Resource is the path of an MCP endpoint, which stands for those below it too. The empty one stands for all.
type Resource string

const (
	singlePrefix = "/mcp/plugins/"
	// maxResource is far above the longest plugin id.
	maxResource = 256
)

// ResourceAt returns the resource with that path, if there can be one. It does not tell which plugins are installed.
func ResourceAt(path string) (Resource, bool) {
	r := Resource(strings.TrimSuffix(path, "/"))
	if id := r.Plugin(); id != "" {
		return r, len(r) <= maxResource && url.QueryEscape(id) == id
	}
	return r, r == "" || r == "/mcp" || r == "/mcp/tools"
}

// Plugin returns the id of the one plugin that the endpoint serves, or "" if it serves all.
func (r Resource) Plugin() string {
	if id, single := strings.CutPrefix(string(r), singlePrefix); single {
		return id
	}
	return ""
}

// Covers reports whether what was granted for r holds at other.
func (r Resource) Covers(other Resource) bool {
	rest, below := strings.CutPrefix(string(other), string(r))
	return below && (rest == "" || rest[0] == '/')
}
