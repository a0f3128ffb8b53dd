package plugin

// Assessment says what a plugin still needs. It holds no saved value, so an agent may see it.
type Assessment struct {
	State    Readiness       `json:"state"`
	Revision int64           `json:"revision"`
	Groups   []AssessedGroup `json:"groups"`
	Reauth   *Reauth         `json:"reauthSuggest,omitzero"`
}

// Reauth says that a ready plugin's default account lacks declared scopes.
type Reauth struct {
	PluginID          string            `json:"ghostId"`
	Key               string            `json:"secretKey"`
	MissingScopes     []string          `json:"missingScopes"`
	MissingScopeCount int               `json:"missingScopeCount"`
	Requirement       ReauthRequirement `json:"requirement"`
}

// ReauthRequirement is the one step of a plan that asks for the missing scopes.
type ReauthRequirement struct {
	Ref    string          `json:"ref"`
	Kind   RequirementKind `json:"kind"`
	Label  string          `json:"label"`
	Action Action          `json:"action"`
}

// Readiness is the verdict over all groups.
type Readiness string

// The verdicts.
const (
	Ready    Readiness = "ready"
	Required Readiness = "required"
)

// AnyOf is the mode of every group.
const AnyOf = "any_of"

// AssessedGroup is a Group with the state of each alternative.
type AssessedGroup struct {
	ID    string `json:"id"`
	Mode  string `json:"mode"`
	Items []Item `json:"items"`
}

// Item is an assessed Requirement.
type Item struct {
	Ref         string          `json:"ref"`
	Kind        RequirementKind `json:"kind"`
	Label       string          `json:"label"`
	Description string          `json:"description,omitzero"`
	State       ItemState       `json:"state"`
	Actions     []Action        `json:"actions"`
	// Shared marks what is the team's to provide. It has no action.
	Shared bool `json:"shared,omitzero"`
}

// ItemState tells something that was never set up from something that stopped working.
type ItemState string

// The states of an item.
const (
	Missing   ItemState = "missing"
	Expired   ItemState = "expired"
	Satisfied ItemState = "satisfied"
)

// Action is a handle, made by the host, for one way to satisfy an item.
type Action struct {
	ID   string     `json:"id"`
	Kind ActionKind `json:"kind"`
	Form *Form      `json:"form,omitzero"`
}

// ActionKind tells a renderer which control to show.
type ActionKind string

// The kinds of action.
const (
	ActionInlineForm         ActionKind = "inline_form"
	ActionOAuthConnect       ActionKind = "oauth_connect"
	ActionOpenPluginSettings ActionKind = "open_plugin_settings"
	ActionManageConnection   ActionKind = "manage_connection"
	ActionOpenClientSettings ActionKind = "open_client_settings"
)

// Form describes the input of an inline_form action.
type Form struct {
	Fields []Field `json:"fields"`
}

// Field is one input of a Form.
type Field struct {
	ID          string `json:"id"`
	Type        string `json:"type"`
	Label       string `json:"label"`
	Description string `json:"description,omitzero"`
	// ExternalLink is set on cards only, never for an agent.
	ExternalLink *Link `json:"externalLink,omitzero"`
	Required     bool  `json:"required"`
	MaxLength    int   `json:"maxLength"`
	// Options are the only values that it takes. Multiple takes several, one to a line.
	Options  []string `json:"options,omitempty"`
	Multiple bool     `json:"multiple,omitzero"`
}

// Link is where the user gets a credential.
type Link struct {
	URL string `json:"url"`
}

// Satisfied reports whether one alternative holds.
func (g AssessedGroup) Satisfied() bool {
	for _, item := range g.Items {
		if item.State == Satisfied {
			return true
		}
	}
	return false
}
