package ghost

import (
	"slices"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

const (
	unknownCapability = "This host does not know this capability, so it grants nothing."
	unknownField      = "This host does not know this field, so it has no effect."
	needsAgentLoop    = "It needs Cindy's own agent loop, which this host does not have."
	needsCloud        = "It needs Cindy's cloud, which this host does not use."
	needsDesktop      = "It needs Cindy's desktop application."
)

// topFields are read elsewhere in this package or only describe the plugin.
var topFields = []string{
	"schemaVersion", "id", "name", "version", "author", "description", "whenToUse", "icon", "entry", "launch",
	"kind", "minCindyVersion", "settingsHtml", "settingsHeight", "slots", "command", "keywords", "locales",
	"setup", "manual",
	"$schema", "readme", "releaseNotes", "showTaskPreferences", "homepage", "repository", "license",
}

func (r *reader) unavailable(name, reason string) {
	r.m.Unavailable = append(r.m.Unavailable, plugin.Unavailable{Name: name, Reason: reason})
}

// only lists every other field of the object as unavailable.
func (r *reader) only(object *jsondoc.Value, known ...string) {
	for _, field := range object.FieldsExcept(known...) {
		r.unavailable(field.Path(), unknownField)
	}
}

// readUnprovided lists what is left of the manifest once the other readers have taken their fields.
func (r *reader) readUnprovided() {
	if r.root.Get("agent").IsObject() || r.slots["agent"] != nil {
		r.unavailable("agent", needsAgentLoop)
	}
	subscribe := r.root.Get("subscribe")
	for _, list := range []string{"topics", "hooks"} {
		for _, name := range distinct(subscribe.Get(list).List(0, maxNames), capabilityGrammar) {
			r.unavailable("subscribe."+list+"."+name, needsAgentLoop)
		}
	}
	r.only(subscribe, "topics", "hooks")

	for _, field := range r.root.Fields() {
		name := field.Name()
		isCapability := knownCapability(func(c capability) bool { return c.field == name })
		if !isCapability && !slices.Contains(topFields, name) && field != r.detail("cindy") {
			r.unavailable(field.Path(), whyUnprovided(name))
		}
	}
}

func whyUnprovided(field string) string {
	switch field {
	case "mainView", "taskView", "mobile", "browserExtension", "mail", "mailReader":
		return needsDesktop
	case "models", "routineEvents", "harnesses", "systemPrompt":
		return needsAgentLoop
	case "mcpApps":
		return "This host does not show a plugin's MCP Apps views, and hides the tools meant only for them."
	default:
		return unknownField
	}
}
