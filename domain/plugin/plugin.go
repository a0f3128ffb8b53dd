package plugin

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// UserID names the person to whom a credential, session, card or process belongs.
type UserID string

// LocalUser is the one user of a personal install.
const LocalUser UserID = "local"

// TeamUser keeps what administrators provide for everyone. It is nobody, and has no token.
const TeamUser UserID = "team"

// Record is what is stored about an installed plugin, apart from its package.
type Record struct {
	ID string
	// Installation changes when the id is installed afresh, and not on update. Saved state hangs
	// on it, so a plugin can never inherit what another of the same id was given.
	Installation string
	Name         string
	Version      string
	Digest       string
	Source       string
	Enabled      bool
	Approval     Approval
	Approved     Access
	Signature    Signature
	// Revoked holds the approved permissions that the owner has taken back.
	Revoked []Permission
	Sandbox Sandbox
	Reach   Reach
	// AutoUpdate lets the market install newer versions that ask for nothing more.
	AutoUpdate bool
	// PublisherKeyID is pinned by the first signed version. Updates must be signed with that key.
	PublisherKeyID string
	// Previous is what the last update replaced, or nil.
	Previous *Release
	// Trial is set from an update's switch until the new version has started. A host that finds it set undoes the update.
	Trial *Trial
	// RejectedVersion failed to load or was rolled back from, so no automatic update installs it.
	RejectedVersion string
	// DevPath is the folder that a plugin under development is reloaded from.
	DevPath string
	// Generation rises when the same package must be started afresh.
	Generation int
	// Revision is the host's change counter as of the last change to this record.
	Revision    int64
	InstalledAt time.Time
	UpdatedAt   time.Time
}

// Reach is how far the owner has narrowed a plugin. The zero value is all of it, everywhere.
type Reach struct {
	// OnlyIn, if it has any, lists the folders in and below which the plugin can be used.
	OnlyIn []string `json:"onlyIn,omitempty"`
	// ToolsOnly, if it has any, lists the tools that are on, less ToolsOff. Tools that appear later are off.
	ToolsOnly []string `json:"toolsOnly,omitempty"`
	ToolsOff  []string `json:"toolsOff,omitempty"`
}

// Offers reports whether the tool is switched on.
func (r *Reach) Offers(tool string) bool {
	return (len(r.ToolsOnly) == 0 || slices.Contains(r.ToolsOnly, tool)) && !slices.Contains(r.ToolsOff, tool)
}

// Switch turns a tool on or off. It leaves the old lists as they were, for those who still read them.
func (r *Reach) Switch(tool string, on bool) {
	r.ToolsOff = without(r.ToolsOff, []string{tool})
	if !on {
		r.ToolsOff = append(r.ToolsOff, tool)
	} else if !r.Offers(tool) {
		r.ToolsOnly = append(slices.Clip(r.ToolsOnly), tool)
	}
}

// Approval says whether a plugin's calls wait for the user's consent.
type Approval string

// The approval policies.
const (
	ApprovalAllow Approval = "allow"
	ApprovalAsk   Approval = "ask"
)

// Plugin is one immutable view of an installed plugin; any change makes a new one.
type Plugin struct {
	Record
	// Manifest holds only the identity when LoadError is set.
	Manifest *Manifest
	Files    fs.FS
	// Dir is where Files are on disk.
	Dir       string
	LoadError string
	// Unread marks a LoadError that may pass: the system would not let the files be read.
	Unread bool
	// IconDataURL reads the icon once. It is empty when there is none.
	IconDataURL func() string
}

// May reports whether the plugin declares the permission and still holds it.
func (p *Plugin) May(permission Permission) bool {
	return p.Manifest.Has(permission) && !permission.Among(p.Revoked)
}

// MayRun reports whether the plugin holds what one of its MCP servers needs.
func (p *Plugin) MayRun(server *Server) bool {
	if server.Permission == "" {
		return !PermissionTools.Among(p.Revoked)
	}
	return p.May(server.Permission)
}

// State says what a plugin's process is doing.
type State string

// The states of a process.
const (
	StateOff       State = "off"
	StateStarting  State = "starting"
	StateRunning   State = "running"
	StateCrashed   State = "crashed"
	StateFused     State = "fused"
	StateLoadError State = "load_error"
)

// Icon returns the icon and its media type.
func (p *Plugin) Icon() (image []byte, mediaType string, err error) {
	image, err = fs.ReadFile(p.Files, p.Manifest.Icon)
	if err != nil {
		return nil, "", Errorf(CodeNotFound, "Plugin %q has no icon.", p.ID)
	}
	format := strings.ToLower(strings.TrimPrefix(path.Ext(p.Manifest.Icon), "."))
	return image, "image/" + strings.Replace(format, "jpg", "jpeg", 1), nil
}
