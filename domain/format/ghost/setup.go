package ghost

import (
	"slices"
	"strconv"
	"strings"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

// These bound the steps of a setup card.
const (
	maxGroups       = 8
	maxAlternatives = 8
)

var settingGrammar = jsondoc.NewGrammar(`[A-Za-z0-9_.-]+`, 64, `a setting's name of letters, digits and "_ . -"`)

func (r *reader) readSetup(locale string) {
	if setup := r.root.Get("setup"); setup.Present() {
		r.only(setup, "requires")
		for _, group := range setup.Get("requires").Required().List(0, maxGroups) {
			r.readGroup(group)
		}
	} else {
		r.deriveGroup()
	}
	r.requireModelProvider(locale)
}

func (r *reader) addGroup(anyOf []plugin.Requirement) {
	id := "manifest:" + strconv.Itoa(len(r.m.Requirements)+1)
	r.m.Requirements = append(r.m.Requirements, plugin.Group{ID: id, AnyOf: anyOf})
}

// deriveGroup asks for any one credential, with connections last.
func (r *reader) deriveGroup() {
	var secrets, connections []plugin.Requirement
	for _, c := range r.m.Credentials {
		switch c.Kind {
		case plugin.CredentialUnavailable:
		case plugin.CredentialConnection:
			connections = append(connections, requirementFor(c))
		default:
			secrets = append(secrets, requirementFor(c))
		}
	}
	if anyOf := slices.Concat(secrets, connections); len(anyOf) > 0 {
		r.addGroup(anyOf)
	}
}

func requirementFor(c plugin.Credential) plugin.Requirement {
	item := plugin.Requirement{Ref: "secret:" + c.Key, Kind: plugin.RequireSecret, Key: c.Key, Label: c.Label, Hint: c.Hint}
	switch c.Kind {
	case plugin.CredentialOAuth:
		item.Kind = plugin.RequireOAuth
	case plugin.CredentialConnection:
		item.Ref, item.Kind = "connection:"+c.Key, plugin.RequireConnection
	default:
	}
	return item
}

func (r *reader) readGroup(group *jsondoc.Value) {
	r.only(group, "anyOf")
	var anyOf []plugin.Requirement
	refs := jsondoc.Unique{}
	for _, v := range group.Get("anyOf").Required().List(1, maxAlternatives) {
		var item plugin.Requirement
		if v.Kind() == '{' {
			item = r.readSettingRequirement(v)
		} else {
			item = r.readCredentialRequirement(v)
		}
		if refs.Add(v, item.Ref) {
			anyOf = append(anyOf, item)
		}
	}
	r.addGroup(anyOf)
}

func (r *reader) readSettingRequirement(v *jsondoc.Value) plugin.Requirement {
	r.only(v, "kv", "label")
	r.needSettingsPage(v)
	name, label := ownName(v.Get("kv").Required(), settingGrammar), v.Get("label").Required().Text(maxLabelChars)
	if name == "" {
		return plugin.Requirement{}
	}
	return plugin.Requirement{Ref: "kv:" + name, Kind: plugin.RequirePluginConfig, Key: name, Label: label}
}

func (r *reader) readCredentialRequirement(v *jsondoc.Value) plugin.Requirement {
	ref := v.Literal()
	kind, key, _ := strings.Cut(ref, ":")
	if kind != "secret" && kind != "connection" {
		v.Failf(`must be "secret:<key>", "connection:<key>" or an object with "kv" and "label"`)
		return plugin.Requirement{}
	}
	c := r.m.Credential(key)
	switch {
	case c == nil && r.keys[key] != nil:
		v.Failf("names a binding with oauthSecret, which has no value of its own; name the OAuth secret instead")
	case c == nil:
		if r.credentialKeysKnown() {
			v.Failf("names %s, which the manifest does not declare", jsondoc.Printable(ref))
		}
	case c.Kind == plugin.CredentialUnavailable:
		v.Failf("names a secret that Cindy supplies, which the user cannot set up")
	case requirementFor(*c).Ref != ref:
		v.Failf("must be written %q", requirementFor(*c).Ref)
	default:
		return requirementFor(*c)
	}
	return plugin.Requirement{}
}

// credentialKeysKnown is false when a key that seems undeclared may only have been declared wrongly.
func (r *reader) credentialKeysKnown() bool {
	network, node := r.root.Get("network"), r.root.Get("node")
	return namesKnown(network.Peek("secrets"), "key") && namesKnown(network.Peek("connections"), "key") &&
		namesKnown(node.Peek("secretBindings"), "key")
}

// namesKnown reports whether each item of the list, if there is one, has a valid name in the field.
func namesKnown(list *jsondoc.Value, field string) bool {
	if list.Kind() != '[' {
		return list.Sound()
	}
	return !slices.ContainsFunc(list.Items(), func(item *jsondoc.Value) bool {
		name := item.Peek(field)
		return !name.Present() || !name.Sound()
	})
}
