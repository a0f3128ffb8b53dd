package call

import (
	"crypto/sha256"
	"encoding/base32"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/permission"
)

// SetupTool is listed for an MCP server whose own tools are not known until it is set up.
const SetupTool = "plughost_setup"

// ExposedName is the name of a tool for a client of its plugin alone: its own, if every client takes that.
// Any other is marked with its digest, so it depends on no other tool and on nothing stored.
func ExposedName(tool string) string {
	if unhyphenated := strings.ReplaceAll(tool, "-", "_"); len(tool) <= maxToolName && safe(tool) == unhyphenated && tool != SetupTool {
		return tool
	}
	digest, stem := sha256.Sum256([]byte(tool)), safe(tool)
	return stem[:min(len(stem), maxToolName-1-markChars)] + "-" + strings.ToLower(base32.StdEncoding.EncodeToString(digest[:])[:markChars])
}

// ToolExposedAs undoes ExposedName. A name that it does not know comes back as it is, for the gate to judge.
func (g *Gate) ToolExposedAs(caller permission.Caller, pluginID, name string) string {
	if len(name) <= markChars || name[len(name)-1-markChars] != '-' {
		return name
	}
	p, err := g.discover(caller, pluginID)
	if err != nil || g.Contributions.Tool(caller.Token.User, p, name) != nil {
		return name
	}
	for _, t := range g.Contributions.Tools(caller.Token.User, p) {
		if ExposedName(t.Name) == name {
			return t.Name
		}
	}
	return name
}

// Parameters returns the schema of a tool that the caller can see, or nil. With no pluginID, name is one that starts with NamePrefix.
func (g *Gate) Parameters(caller permission.Caller, pluginID, name string) jsontext.Value {
	ref := ToolRef{pluginID, g.ToolExposedAs(caller, pluginID, name)}
	if pluginID == "" {
		ref = g.listedAs(caller.Token.User, name)
	}
	if p, err := g.discover(caller, ref.PluginID); err == nil {
		if tool := g.Contributions.Tool(caller.Token.User, p, ref.Tool); tool != nil {
			return tool.Parameters
		}
	}
	return nil
}

// Attended reports whether the caller's calls wait for the user even with no Request.Invite.
func (g *Gate) Attended(caller permission.Caller) bool {
	session, err := g.Authority.Resolve(caller)
	return err == nil && session.Waits(g.Board.Watched)
}
