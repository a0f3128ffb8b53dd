package broker

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/time/rate"

	"plughost/domain/bus"
	"plughost/domain/clipboard"
	"plughost/domain/files"
	"plughost/domain/plugin"
)

// maxTargetChars keeps a plugin from filling the audit log through the names of what it asks for.
const maxTargetChars = 300

// Desk holds what the capabilities of a desktop plugin need.
type Desk struct {
	Version string
	// DataDir returns, having made it, the directory that is the user's installation's own.
	DataDir   func(user plugin.UserID, p *plugin.Plugin) (string, error)
	Bus       bus.Bus
	Clipboard clipboard.Clipboard
}

// deskState is one process's share of it.
type deskState struct {
	joining sync.Once
	member  *bus.Member
	scoping sync.Once
	files   *files.Scoped
}

// deskCapabilities are named as the methods of the pi API.
var deskCapabilities = map[string]capability{
	"app.getVersion":     fact(func(h *host) any { return h.Desk.Version }),
	"app.getLocale":      fact(func(h *host) any { return h.Locale }),
	"app.getAppearance":  fact((*host).appearance),
	"workspace.get":      fact((*host).workspace),
	"plugin.getSettings": quietly(method("", (*host).getSettings)),
	"plugin.setSettings": method("", (*host).setSettings),
	"plugin.getDataPath": quietly(method("", (*host).dataPath)),

	"ui.openPanel":                     method(plugin.PermissionPanel, (*host).openPanel),
	"ui.closePanel":                    method("", (*host).closePanel),
	"ui.showToast":                     method("", (*host).showToast),
	"ui.notify":                        method(plugin.PermissionNotify, (*host).showNotice),
	"ui.showNativeNotification":        method(plugin.PermissionNotify, (*host).showNativeNotification),
	"ui.getNotificationPermission":     quietly(method(plugin.PermissionNotify, (*host).notificationPermission)),
	"ui.requestNotificationPermission": quietly(method(plugin.PermissionNotify, (*host).notificationPermission)),
	"shell.openExternal":               method(plugin.PermissionOpenExternal, (*host).openExternal),

	"fs.readText":         method(plugin.PermissionRead, (*host).readTextFile),
	"fs.glob":             method(plugin.PermissionRead, (*host).glob),
	"fs.list":             method(plugin.PermissionRead, (*host).listFolder),
	"fs.openDefault":      method(plugin.PermissionRead, (*host).revealFile),
	"fs.reveal":           method(plugin.PermissionRead, (*host).revealFile),
	"fs.requestDirectory": method(plugin.PermissionRead, (*host).requestDirectory),
	"fs.writeText":        method(plugin.PermissionWrite, (*host).writeTextFile),
	"fs.remove":           method(plugin.PermissionDelete, (*host).removeFile),

	"net.fetch":           method(plugin.PermissionFetch, (*host).netFetch),
	"net.getCapabilities": fact(func(*host) any { return map[string]any{"fetchRedirectModes": redirectModes} }),

	"clipboard.readText":   method(plugin.PermissionReadClipboard, (*host).readClipboard),
	"clipboard.getHistory": method(plugin.PermissionReadClipboard, (*host).clipboardHistory),
	"clipboard.writeText":  method(plugin.PermissionWriteClipboard, (*host).writeClipboard),

	"bus.publish":     method(plugin.PermissionPublish, (*host).publish),
	"bus.subscribe":   method(plugin.PermissionSubscribe, (*host).subscribe),
	"bus.unsubscribe": method("", (*host).unsubscribe),
}

// noInput is the input of a method that takes no argument.
type noInput struct{}

// targeted is an input that names what it concerns, for the audit log.
type targeted interface{ target() string }

type methodReply struct {
	Value any `json:"value,omitzero"`
}

// method makes a capability of a method. It checks the permission itself, so that a refusal is audited with its target.
func method[In any](needs plugin.Permission, serve func(*host, context.Context, In) (any, error)) capability {
	return capability{serve: func(h *host, ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
		in, err := decode[In](params)
		if named, ok := any(in).(targeted); ok {
			audit.Target = fmt.Sprintf("%.*s", maxTargetChars, named.target())
		}
		if refusal := h.require(needs); refusal != nil {
			return nil, refusal
		}
		var reply methodReply
		if err == nil {
			reply.Value, err = serve(h, ctx, in)
		}
		if plugin.CodeOf(err) == plugin.CodeInvalidRequest {
			err = plugin.Errorf(plugin.CodeInvalidArgument, "%v", err)
		}
		return reply, err
	}}
}

func quietly(c capability) capability {
	c.quiet = true
	return c
}

// fact makes a capability of something that any plugin may know.
func fact(tell func(*host) any) capability {
	return quietly(method("", func(h *host, _ context.Context, _ noInput) (any, error) { return tell(h), nil }))
}

// allowance is a burst of requests, refilled by one for each gap.
type allowance struct {
	name  string
	burst int
	gap   time.Duration
}

func (h *host) spend(a allowance) error { return h.spendMany(a, 1) }

func (h *host) spendMany(a allowance, count int) error {
	limiter, _ := h.pacing.LoadOrStore(a, rate.NewLimiter(rate.Every(a.gap), a.burst))
	if !limiter.(*rate.Limiter).AllowN(time.Now(), count) {
		return plugin.Errorf(plugin.CodeRateLimited, "A plugin may send %d %s at once, and then one every %s.", a.burst, a.name, a.gap)
	}
	return nil
}

// announce spends one of an allowance on an event to the user's clients.
func (h *host) announce(a allowance, eventType string, data map[string]string) error {
	if err := h.spend(a); err != nil {
		return err
	}
	data["pluginId"] = h.scope.Plugin.ID
	h.Hub.Publish(h.scope.User, eventType, data)
	return nil
}
