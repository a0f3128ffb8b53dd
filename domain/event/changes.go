package event

import (
	"slices"

	"plughost/domain/plugin"
)

// Reason says what kind of thing changed.
type Reason string

// The reasons. Start, Stop, Crash, Service and Contributions concern processes, and go to clients only.
const (
	Install   Reason = "install"
	Update    Reason = "update"
	Enable    Reason = "enable"
	Disable   Reason = "disable"
	Uninstall Reason = "uninstall"
	Setup     Reason = "setup"
	// SignInFailed stores nothing; it tells clients that wait for a sign-in to stop.
	SignInFailed  Reason = "sign_in_failed"
	LoadDev       Reason = "loadDev"
	MarketInstall Reason = "market.install"
	MarketUpdate  Reason = "market.applyUpdates"
	Rollback      Reason = "rollback"
	Reload        Reason = "reload"
	Permissions   Reason = "permissions"
	Sandbox       Reason = "sandbox"
	Settings      Reason = "settings"
	Service       Reason = "service"
	Contributions Reason = "contributions"
	Policy        Reason = "policy"
	Session       Reason = "session"
	Providers     Reason = "providers"
	Grants        Reason = "grants"
	Start         Reason = "start"
	Stop          Reason = "stop"
	Crash         Reason = "crash"
	// MemberChanged says that the user has become an administrator, or is one no longer.
	MemberChanged Reason = "member_changed"
	// MemberRemoved tells whatever holds something of the user's to end it and forget it.
	MemberRemoved Reason = "member_removed"
)

// Change says that a write was committed. It only ever means "look again".
// An empty User, PluginID or SessionID stands for all of them.
type Change struct {
	Reason    Reason
	User      plugin.UserID
	PluginID  string
	SessionID string
}

// Concerns reports whether the change is the user's, or everyone's.
func (c Change) Concerns(user plugin.UserID) bool { return c.User == "" || c.User == user }

// Lifecycle reports whether the change bears on which version of the plugin may run.
func (c Change) Lifecycle() bool {
	return slices.Contains([]Reason{Install, Update, MarketInstall, MarketUpdate, Rollback, Enable, Disable, Uninstall, LoadDev, Reload, Permissions, Sandbox}, c.Reason)
}

// Changes is the change bus. Listeners run in the publisher's goroutine, in the order of their
// subscription, so every consequence of a write is in place when the write is acknowledged.
type Changes struct {
	listeners []func(Change)
}

// Subscribe adds a listener. It may be called only while the host is being wired.
func (c *Changes) Subscribe(listener func(Change)) { c.listeners = append(c.listeners, listener) }

// Publish tells every listener. The caller holds no lock that reading its state needs.
func (c *Changes) Publish(change Change) {
	if change.User == plugin.TeamUser {
		change.User = "" // What is the team's is everyone's.
	}
	for _, listener := range c.listeners {
		listener(change)
	}
}
