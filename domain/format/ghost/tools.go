package ghost

import (
	"slices"
	"strings"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

// These bound what one plugin adds to a model's context.
const (
	maxTools            = 16
	maxDescriptionChars = 1024
	maxParametersChars  = 16384
	maxKeywords         = 8
	minKeywordChars     = 2
	maxKeywordChars     = 24
)

var (
	toolGrammar    = jsondoc.NewGrammar(`[a-z][a-z0-9_-]*`, 64, identifierRule)
	commandGrammar = jsondoc.NewGrammar(`[^\s\p{Z}\p{Cc}/]+`, 32, `one word without "/"`)
)

func (r *reader) readTools() {
	tools := r.root.Get("tools")
	names := jsondoc.Unique{}
	for _, item := range tools.List(1, maxTools) {
		tool := r.readTool(item)
		if names.Add(item.Get("name"), tool.Name) && !r.forAppOnly(tool.Name) {
			r.m.Tools = append(r.m.Tools, tool)
		}
	}
	if tools.Present() {
		r.grant(plugin.PermissionTools)
	}
	command, keywords := r.root.Get("command"), r.root.Get("keywords")
	needs(command, tools)
	needs(keywords, tools)
	r.m.Command = command.Match(commandGrammar)
	r.m.Keywords = readKeywords(keywords)
}

func (r *reader) readTool(v *jsondoc.Value) plugin.Tool {
	r.only(v, "name", "description", "parameters", "approval")
	tool := plugin.Tool{
		Name:        ownName(v.Get("name").Required(), toolGrammar),
		Description: v.Get("description").Required().Text(maxDescriptionChars),
		AlwaysAsk:   v.Get("approval").OneOf("auto", "each-call") == "each-call",
	}
	if parameters := v.Get("parameters"); parameters.IsObject() {
		if n := parameters.CompactChars(); n > maxParametersChars {
			parameters.Failf("must have at most %d characters as compact JSON, not %d", maxParametersChars, n)
		}
		tool.Parameters = parameters.Compact()
	}
	return tool
}

func (r *reader) forAppOnly(tool string) bool {
	if r.schema < 3 {
		return false
	}
	audiences := r.root.Get("mcpApps").Get("ui").Get("tools").Get(tool).Get("visibility").List(1, maxNames)
	return len(audiences) > 0 && !slices.Contains(distinct(audiences, capabilityGrammar), "model")
}

func readKeywords(list *jsondoc.Value) []string {
	var keywords []string
	seen := map[string]bool{}
	for _, item := range list.List(1, maxKeywords) {
		if !item.IsString() {
			continue
		}
		keyword := strings.TrimSpace(item.Literal())
		if n := jsondoc.Chars(keyword); n < minKeywordChars || n > maxKeywordChars {
			item.Failf("must have %d to %d characters, not %d", minKeywordChars, maxKeywordChars, n)
		} else if folded := strings.ToLower(keyword); !seen[folded] {
			seen[folded] = true
			keywords = append(keywords, keyword)
		}
	}
	return keywords
}
