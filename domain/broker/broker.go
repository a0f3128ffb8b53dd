// Package broker serves what running plugins ask of the host. Each capability is implemented
// once, here, and is checked and audited whichever facade asked for it.
package broker

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/time/rate"

	"plughost/domain/contribution"
	"plughost/domain/event"
	"plughost/domain/files"
	"plughost/domain/interaction"
	"plughost/domain/media"
	"plughost/domain/models"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/setup"
	"plughost/domain/ui"
)

// Auditor takes entries for the audit log without blocking.
type Auditor interface {
	Record(entry plugin.AuditEntry)
}

// Logs keeps what plugins print.
type Logs interface {
	Add(user plugin.UserID, pluginID, level, text string)
}

// Broker holds what the capabilities need.
type Broker struct {
	Accounts      *setup.Accounts
	Store         *setup.Store
	Authority     *permission.Authority
	Grants        *permission.Grants
	Board         *interaction.Board
	Hub           *event.Hub
	Plugins       setup.Plugins
	Contributions *contribution.Registry
	Logs          Logs
	Desk          *Desk
	Workers       Workers
	Calls         *Calls
	Files         *files.Service
	Media         *media.Library
	Models        *models.Service
	UI            *ui.Service
	Transport     Transport
	Channels      Channels
	Origin        Origin
	Audit         Auditor
	Locale        string
	Log           *slog.Logger
}

// capability is one thing that a plugin can ask for.
type capability struct {
	// needs is the permission that the manifest must declare. Without one, serve checks what the request needs.
	needs plugin.Permission
	// serve may name what the request concerned in the audit entry's Target.
	serve func(h *host, ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error)
	// quiet capabilities reach nothing outside the plugin's own state, whose changes are audited as they are stored.
	quiet bool
}

var capabilities = map[string]capability{
	"contribute":       {serve: (*host).contribute},
	"node":             {needs: plugin.PermissionNode, serve: (*host).node},
	"fetch":            {serve: (*host).fetch},
	"origin":           {serve: (*host).origin, quiet: true},
	"context":          {serve: (*host).appContext, quiet: true},
	"broadcast":        {serve: (*host).broadcast, quiet: true},
	"fs":               {serve: (*host).fs},
	"pick":             {needs: plugin.PermissionPick, serve: (*host).pick},
	"model":            {serve: (*host).model},
	"model.preference": {serve: (*host).modelPreference, quiet: true},
	"notify":           {needs: plugin.PermissionNotify, serve: (*host).notify},
	"badge":            {needs: plugin.PermissionBadge, serve: (*host).badge},
	"confirm":          {needs: plugin.PermissionConfirm, serve: (*host).confirm},
	"preview":          {needs: plugin.PermissionPreview, serve: (*host).preview},
	"card":             {needs: plugin.PermissionCards, serve: (*host).card, quiet: true},
}

// host is the broker as one process sees it.
type host struct {
	*Broker
	scope      setup.Scope
	seat       plugin.Seat
	desk       deskState
	workers    workerState
	fetches    chan struct{}
	largeReply chan struct{}
	lastSent   atomic.Pointer[sentCredentials]
	pacing     sync.Map // of capability name to *rate.Limiter
}

// Host returns the capabilities of one user's process of one plugin.
func (b *Broker) Host(seat plugin.Seat) plugin.Host {
	h := &host{
		Broker: b, seat: seat, scope: setup.Scope{User: seat.User, Plugin: seat.Plugin},
		fetches: make(chan struct{}, maxConcurrentFetches), largeReply: make(chan struct{}, 1),
	}
	h.startWorkers()
	return h
}

func (h *host) Request(ctx context.Context, name string, params jsontext.Value) (jsontext.Value, error) {
	c, known := capabilities[name]
	if !known {
		c, known = deskCapabilities[name]
	}
	if !known {
		return nil, plugin.Errorf(plugin.CodeUnsupported, "This host does not provide %q.", setup.Clip(name))
	}
	p := h.scope.Plugin
	ctx = plugin.WithActor(ctx, "plugin")
	audit := plugin.Audited(ctx, h.scope.User, name, p.ID, "")
	// The owner may have taken the permission back on another node.
	if err := h.Authority.RequireCurrent(ctx); err != nil {
		return nil, err
	}
	var reply any
	err := h.require(c.needs)
	if err == nil {
		reply, err = c.serve(h, ctx, params, &audit)
	}
	if !c.quiet || (err != nil && plugin.CodeOf(err) == plugin.CodePermissionDenied) {
		audit.Outcome, audit.Duration = plugin.OutcomeOf(err), time.Since(audit.At)
		h.Audit.Record(audit)
	}
	if err != nil {
		if _, coded := errors.AsType[*plugin.Error](err); !coded && ctx.Err() == nil {
			h.Broker.Log.ErrorContext(ctx, "a plugin's request failed", "plugin", p.ID, "capability", name, "error", err)
		}
		return nil, err
	}
	return json.Marshal(reply, jsontext.AllowInvalidUTF8(true))
}

// require refuses a permission that the plugin does not declare, or that the owner has revoked since the process began.
func (h *host) require(permission plugin.Permission) error {
	p := h.scope.Plugin
	if permission == "" {
		return nil
	}
	if !p.Manifest.Has(permission) {
		return plugin.Errorf(plugin.CodePermissionDenied, "The plugin's manifest does not declare %s.", permission)
	}
	if h.revoked(permission) {
		if h.pace("permissionRequired", time.Second) == nil {
			h.Hub.Publish(h.scope.User, "plugin.permissionRequired", map[string]any{"pluginId": p.ID, "permission": permission.As(p.Manifest.Permissions)})
		}
		return plugin.Errorf(plugin.CodePermissionDenied, "The user has revoked the permission %s.", permission.As(p.Manifest.Permissions))
	}
	return nil
}

func (h *host) revoked(permission plugin.Permission) bool {
	current, err := h.Plugins.Get(h.scope.Plugin.ID)
	// A plugin that is unloading because it was uninstalled holds nothing.
	return err != nil || current.Installation != h.scope.Plugin.Installation || permission.Among(current.Revoked)
}

func (h *host) Log(level, text string) {
	h.Logs.Add(h.scope.User, h.scope.Plugin.ID, level, text)
	h.Broker.Log.Info("plugin output", "plugin", h.scope.Plugin.ID, "stream", level, "text", text)
}

// pace refuses a request that follows the process's last of that name by less than gap.
func (h *host) pace(name string, gap time.Duration) error {
	limiter, _ := h.pacing.LoadOrStore(name, rate.NewLimiter(rate.Every(gap), 1))
	if !limiter.(*rate.Limiter).Allow() {
		return plugin.Errorf(plugin.CodeRateLimited, "A plugin may send one %s request every %s.", name, gap)
	}
	return nil
}

// decode reads a request's parameters. Sliced JavaScript strings may hold half a surrogate pair.
func decode[T any](params jsontext.Value) (T, error) {
	var request T
	err := json.Unmarshal(params, &request, jsontext.AllowInvalidUTF8(true))
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return request, invalid("The request's field %q has the wrong type.", semantic.JSONPointer)
	}
	if err != nil {
		return request, invalid("The request is not a JSON object.")
	}
	return request, nil
}

func invalid(format string, args ...any) error {
	return plugin.Errorf(plugin.CodeInvalidRequest, format, args...)
}
