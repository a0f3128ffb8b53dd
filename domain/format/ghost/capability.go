package ghost

import (
	"slices"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

// maxNames bounds a list of slots, actions, topics or hooks, for which the format sets no limit.
const maxNames = 128

// capability is something that version 2 declares with a slot, and version 3 with a field.
type capability struct {
	slot, field string
	// permission is empty where this host has none to give; lacks then says why.
	permission plugin.Permission
	lacks      string
}

// detailed capabilities have an object or a list in their field, in both versions.
var detailed = []capability{
	{slot: "tool", field: "tools"}, {slot: "network", field: "network"}, {slot: "node", field: "node"},
	{slot: "skill", field: "skill"}, {slot: "card", field: "card"}, {slot: "panel", field: "panel"},
	{slot: "cindy", field: "cindy"}, {slot: "preview", field: "preview"}, {slot: "agent", field: "agent"},
	{slot: "subscribe", field: "subscribe"},
}

// plain capabilities have no details: their field is literally true.
var plain = []capability{
	{slot: "badge", field: "badge", permission: plugin.PermissionBadge},
	{slot: "notify", field: "notify", permission: plugin.PermissionNotify},
	{slot: "confirm", field: "confirm", permission: plugin.PermissionConfirm},
	{slot: "fs", field: "fs", permission: plugin.PermissionFiles},
	{slot: "session-context", field: "sessionContext", permission: plugin.PermissionSessionContext},
	{slot: "pick", field: "pick", permission: plugin.PermissionPick},
	{slot: "library", field: "library", lacks: "This host does not have Cindy's library."},
	{slot: "workspace", field: "workspace", lacks: "This host cannot open or manage Cindy's workspaces."},
	{slot: "ios-simulator", field: "iosSimulator", lacks: "This host has no iOS simulator."},
	{slot: "device-sync", field: "deviceSync", lacks: needsCloud},
	{slot: "live-screen", field: "liveScreen", lacks: needsDesktop},
}

func knownCapability(is func(capability) bool) bool {
	return slices.ContainsFunc(detailed, is) || slices.ContainsFunc(plain, is)
}

func (r *reader) readSlots() {
	list := r.root.Get("slots")
	if r.schema >= 3 {
		refuse(list, `in schema version 3, where a field such as "tools" or "notify": true declares the capability`)
		return
	}
	for _, item := range list.Required().List(0, maxNames) {
		slot := item.Match(capabilityGrammar)
		if slot == "model" {
			slot = "cindy"
		}
		if r.slots.Add(item, slot) && !knownCapability(func(c capability) bool { return c.slot == slot }) {
			r.unavailable(slot, unknownCapability)
		}
	}
	if !list.Present() || !list.Sound() {
		return
	}
	for _, c := range detailed {
		if detail := r.detail(c.field); detail.Present() && r.slots[c.slot] == nil {
			detail.Note("needs %q in slots", c.slot)
		}
	}
}

// detail returns a capability's field, under its legacy name if that is how the manifest has it.
func (r *reader) detail(field string) *jsondoc.Value {
	v := r.root.Get(field)
	if field == "cindy" && r.schema == 2 && !v.Present() {
		return r.root.Get("model")
	}
	return v
}

func (r *reader) grant(p plugin.Permission) { r.m.Permissions = append(r.m.Permissions, p) }

func (r *reader) readPlainCapabilities() {
	for _, c := range plain {
		declaration := r.plainDeclaration(c)
		switch {
		case declaration == nil:
		case c.permission == "":
			r.unavailable(c.slot, c.lacks)
		default:
			r.grant(c.permission)
			if c.permission == plugin.PermissionBadge {
				needs(declaration, r.root.Get("panel"))
			}
		}
	}
}

func (r *reader) plainDeclaration(c capability) *jsondoc.Value {
	field := r.root.Get(c.field)
	if r.schema == 2 {
		if field.Present() && r.slots[c.slot] == nil {
			r.unavailable(c.field, "In schema version 2 only a slot declares this, and the manifest does not list it.")
		}
		return r.slots[c.slot]
	}
	if !field.Present() {
		return nil
	}
	if field.Kind() != 't' {
		field.Failf("must be true, or be left out")
		return nil
	}
	return field
}
