// Package interaction is the one mechanism behind everything that waits for the user: whole
// snapshots, a rising revision, a pending list and a dismissal.
package interaction

import (
	"cmp"
	"strconv"
	"time"

	"plughost/domain/plugin"
)

// Kind tells a renderer which card to draw.
type Kind string

// The kinds of card. A setup card has steps; each of the others has a question.
const (
	KindSetup    Kind = "plugin_setup"
	KindApproval Kind = "approval"
	KindConfirm  Kind = "plugin_confirm"
	KindPick     Kind = "directory_pick"
)

// Card is one snapshot of an interaction. Its slices are replaced, never edited.
type Card struct {
	Kind      Kind      `json:"kind"`
	RequestID string    `json:"requestId"`
	SessionID string    `json:"sessionId,omitzero"`
	TokenID   string    `json:"tokenId,omitzero"`
	Revision  int64     `json:"revision"`
	CreatedAt time.Time `json:"createdAt"`
	// Waiting is set while a call is held behind the card.
	Waiting  bool     `json:"waiting"`
	Tool     string   `json:"tool,omitzero"`
	Terminal bool     `json:"terminal,omitzero"`
	Outcome  Outcome  `json:"outcome,omitzero"`
	Ghost    Identity `json:"ghost"`
	Intro    string   `json:"intro,omitzero"`
	// Planned is set when the steps' titles and descriptions are an agent's words.
	Planned     bool      `json:"planned,omitzero"`
	Steps       []Step    `json:"steps,omitempty"`
	SettingsURL string    `json:"settingsUrl,omitzero"`
	Question    *Question `json:"question,omitzero"`
	ReadOnly    bool      `json:"readOnly,omitzero"`
	Notice      string    `json:"notice,omitzero"`
	// Purpose tells apart the setup cards of one plugin that ask for different things.
	Purpose string `json:"-"`
}

// ByAge puts the older card first, and orders any two alike on every node.
func ByAge(x, y Card) int {
	return cmp.Or(x.CreatedAt.Compare(y.CreatedAt), cmp.Compare(x.RequestID, y.RequestID))
}

// ForViewer implements event.Viewable. It copies what may be seen, so a new field is private until it is named here.
func (c Card) ForViewer() any {
	seen := Card{
		Kind: c.Kind, RequestID: c.RequestID, Revision: c.Revision, CreatedAt: c.CreatedAt, Waiting: c.Waiting, Tool: c.Tool,
		Terminal: c.Terminal, Outcome: c.Outcome, Ghost: c.Ghost,
		ReadOnly: true, Notice: "Finish this in the plughost console, on a device that is signed in as the owner.",
	}
	for i, step := range c.Steps {
		seen.Steps = append(seen.Steps, Step{
			ID: strconv.Itoa(i + 1), GroupID: step.GroupID, GroupMode: step.GroupMode, Title: step.Label, Phase: step.Phase, State: step.State,
		})
	}
	return seen
}

// Identity is the plugin as the host knows it; nothing in it comes from an agent.
type Identity struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	IconDataURL string `json:"iconDataUrl,omitzero"`
}

// IdentityOf returns what a card shows of p.
func IdentityOf(p *plugin.Plugin) Identity {
	return Identity{ID: p.ID, Name: p.Manifest.Name, IconDataURL: p.IconDataURL()}
}

// Outcome says how a card ended.
type Outcome string

// The outcomes.
const (
	OutcomeReady       Outcome = "ready"
	OutcomeAllowed     Outcome = "allowed"
	OutcomeDenied      Outcome = "denied"
	OutcomeCancelled   Outcome = "cancelled"
	OutcomeUnavailable Outcome = "unavailable"
	OutcomeTimeout     Outcome = "timeout"
)

// Step is one way to satisfy a group of a setup card.
type Step struct {
	ID          string           `json:"id"`
	GroupID     string           `json:"groupId"`
	GroupMode   string           `json:"groupMode"`
	Title       string           `json:"title"`
	Description string           `json:"description"`
	Phase       Phase            `json:"phase"`
	State       plugin.ItemState `json:"state"`
	// Label is the manifest's name for what the step sets up, whatever an agent calls it.
	Label        string              `json:"label,omitzero"`
	Destination  *plugin.Destination `json:"destination,omitzero"`
	Action       *plugin.Action      `json:"action,omitzero"`
	ErrorCode    StepError           `json:"errorCode,omitzero"`
	ErrorMessage string              `json:"errorMessage,omitzero"`
	// Ref names the requirement that Action satisfies.
	Ref string `json:"-"`
}

// Phase is how far a step has come.
type Phase string

// The phases.
const (
	Pending         Phase = "pending"
	ActionRunning   Phase = "action_running"
	WaitingExternal Phase = "waiting_external"
	Verifying       Phase = "verifying"
	Satisfied       Phase = "satisfied"
	Failed          Phase = "failed"
	Cancelled       Phase = "cancelled"
)

// StepError says why a step failed; the user may try it again.
type StepError string

// The errors of a step.
const (
	ActionFailed           StepError = "ACTION_FAILED"
	ActionStale            StepError = "ACTION_STALE"
	AuthCancelled          StepError = "AUTH_CANCELLED"
	AuthFailed             StepError = "AUTH_FAILED"
	AuthNetwork            StepError = "AUTH_NETWORK"
	AuthServiceUnavailable StepError = "AUTH_SERVICE_UNAVAILABLE"
	InlineInvalid          StepError = "INLINE_INVALID"
	SaveFailed             StepError = "SAVE_FAILED"
	TargetUnavailable      StepError = "TARGET_UNAVAILABLE"
	StepTimeout            StepError = "TIMEOUT"
)

// CommandKind says what the user did on a card.
type CommandKind string

// The commands. SubmitSecret arrives only through its own route.
const (
	RunAction    CommandKind = "run_action"
	Cancel       CommandKind = "cancel"
	SubmitSecret CommandKind = "submit_secret"
)

// Command is the user's answer to one revision of a card.
type Command struct {
	Kind             CommandKind
	ActionID         string
	ExpectedRevision int64
	// Value is the secret of SubmitSecret, or the folder that answers a pick.
	Value string
}
