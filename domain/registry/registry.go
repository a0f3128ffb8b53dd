// Package registry installs plugins, keeps the list of them, and runs their processes.
package registry

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"plughost/domain/event"
	"plughost/domain/format"
	"plughost/domain/plugin"
)

// Repository stores plugins' records. Each write is one transaction, with its audit entry.
type Repository interface {
	Plugins(ctx context.Context) ([]plugin.Record, error)
	// SavePlugin returns the new revision, or ErrOvertaken unless the record's is the one stored for its id, or zero with none stored.
	// Another installation of the id goes, with all its saved state.
	SavePlugin(ctx context.Context, record plugin.Record, audit plugin.AuditEntry) (int64, error)
	DeletePlugin(ctx context.Context, id string, audit plugin.AuditEntry) error
}

// ErrOvertaken refuses a write that would undo another node's.
var ErrOvertaken = plugin.Errorf(plugin.CodeConflict, "The plugin was changed on another node meanwhile. Nothing was saved; try again.")

// Packages keeps unpacked packages, immutable, by digest.
type Packages interface {
	// Put copies the package, and fails unless the copy has that digest.
	Put(pkg *format.Package, digest string) error
	Open(digest string) fs.FS
	Dir(digest string) string
	// Retain deletes every package but those.
	Retain(digests []string) error
}

// Compiler tries a script out before it is installed.
type Compiler interface {
	Launcher
	// Compile checks a script's syntax without running it.
	Compile(ctx context.Context, runtime plugin.Runtime, script []byte) error
}

// Registry is the list of installed plugins. Reading it takes no lock and no query.
type Registry struct {
	Repo     Repository
	Packages Packages
	Compiler Compiler
	Changes  *event.Changes
	Locale   string
	Log      *slog.Logger

	// instances is set when they start.
	instances *Instances

	// node is nil on a personal install.
	node *node

	// writing orders this node's changes, of which an install may take minutes.
	writing sync.Mutex
	// trials holds, by installation, this node's updates that await their verdict.
	trials map[string]*trial
	// owed holds what the change under way is to end with, once other changes may go ahead.
	owed []func()

	// publishing keeps the list in step with what is stored. It is held only for one read or write, and what is published of it.
	publishing sync.Mutex
	// afterWriting is where those who hear of a change leave what its author is to wait for.
	afterWriting []func()
	plugins      atomic.Pointer[installed]
}

// Load reads the installed plugins' records. One whose package is damaged stays listed, with the cause.
func (r *Registry) Load(ctx context.Context) error {
	records, err := r.Repo.Plugins(ctx)
	if err != nil {
		return fmt.Errorf("load plugins: %w", err)
	}
	if err := r.undoInterrupted(ctx, records); err != nil {
		return err
	}
	r.trials = map[string]*trial{}
	byID := make(map[string]entry, len(records))
	for i := range records {
		byID[records[i].ID] = r.lazyEntry(&records[i], nil, fetchTimeout)
	}
	r.plugins.Store(newInstalled(byID))
	r.sweepSoon()
	return nil
}

func (r *Registry) open(record plugin.Record) *plugin.Plugin {
	return r.openWithin(record, fetchTimeout)
}

// openWithin leaves the plugin Unread if its package takes longer than patience to reach this node.
func (r *Registry) openWithin(record plugin.Record, patience time.Duration) *plugin.Plugin {
	p := &plugin.Plugin{Record: record, Files: r.Packages.Open(record.Digest), Dir: r.Packages.Dir(record.Digest)}
	watched := &watchedFS{files: p.Files}
	var refusal any = r.node.awaitPackage(record.Digest, patience)
	manifest, err := format.Read(watched, r.Locale)
	refusal = cmp.Or(refusal, watched.refusal.Load())
	if err == nil && refusal == nil {
		attribute(manifest, record.Source)
		p.Approved = p.Approved.Completed(manifest.Access())
	}
	switch {
	case refusal != nil:
		p.Unread, p.LoadError = true, fmt.Sprintf("Its installed files cannot be read just now (%v). They are read again at its next use.", refusal)
	case err != nil:
		p.LoadError = "Its installed files are damaged. Install it again; its credentials and settings are kept. " + err.Error()
	case manifest.ID != record.ID || !manifest.Access().Beyond(p.Approved).Empty():
		p.LoadError = "Its installed manifest asks for more than was approved. Install it again to review that."
	}
	if p.LoadError != "" {
		manifest = &plugin.Manifest{ID: record.ID, Name: record.Name, Version: record.Version}
	}
	p.Manifest = manifest
	p.IconDataURL = sync.OnceValue(func() string {
		image, mediaType, err := p.Icon()
		if err != nil {
			return ""
		}
		return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(image)
	})
	return p
}

// NotFound is the one answer for a plugin that is not installed or not within a token's reach.
func NotFound(id string) *plugin.Error {
	return plugin.Errorf(plugin.CodeGhostNotFound, "No plugin with the id %.80q is installed.", id)
}

// SetEnabled switches a plugin on or off. Enabling also resets one that crashed too often.
func (r *Registry) SetEnabled(ctx context.Context, user plugin.UserID, id string, enabled bool) (*plugin.Plugin, error) {
	reason := event.Disable
	if enabled {
		reason = event.Enable
	}
	return r.edit(ctx, user, id, reason, func(p *plugin.Plugin) { p.Enabled = enabled })
}

// PolicyUpdate changes how a plugin may be used. What it leaves empty stays as it is.
type PolicyUpdate struct {
	// Approval says whether the plugin's calls wait for the user's consent.
	Approval plugin.Approval
	// OnlyIn, unless it is nil, is the folders in which alone the plugin can be used. None means everywhere.
	OnlyIn []string
	// Tools switches the named tools on or off.
	Tools map[string]bool
}

// UpdatePolicy applies all of the update or none of it.
func (r *Registry) UpdatePolicy(ctx context.Context, user plugin.UserID, id string, update PolicyUpdate) (*plugin.Plugin, error) {
	if update.Approval == "" && update.OnlyIn == nil && len(update.Tools) == 0 {
		return r.Get(id)
	}
	return r.edit(ctx, user, id, event.Policy, func(p *plugin.Plugin) {
		p.Approval = cmp.Or(update.Approval, p.Approval)
		if update.OnlyIn != nil {
			p.Reach.OnlyIn = update.OnlyIn
		}
		for _, tool := range slices.Sorted(maps.Keys(update.Tools)) {
			p.Reach.Switch(tool, update.Tools[tool])
		}
	})
}

// SetAutoUpdate says whether the market may update a plugin unasked.
func (r *Registry) SetAutoUpdate(ctx context.Context, user plugin.UserID, id string, on bool) (*plugin.Plugin, error) {
	return r.edit(ctx, user, id, event.Policy, func(p *plugin.Plugin) { p.AutoUpdate = on })
}

// SetSandbox changes what a plugin's native code may reach, and so restarts it.
func (r *Registry) SetSandbox(ctx context.Context, user plugin.UserID, id string, sandbox plugin.Sandbox) (*plugin.Plugin, error) {
	return r.edit(ctx, user, id, event.Sandbox, func(p *plugin.Plugin) {
		p.Sandbox = sandbox
		p.Generation++
	})
}

// SetGranted grants or revokes permissions that the plugin declares, all or none.
func (r *Registry) SetGranted(ctx context.Context, user plugin.UserID, id string, permissions []plugin.Permission, granted bool) (*plugin.Plugin, error) {
	p, err := r.Get(id)
	if err != nil {
		return nil, err
	}
	for _, permission := range permissions {
		if !p.Manifest.Has(permission) {
			return nil, plugin.Errorf(plugin.CodeInvalidRequest, "%s does not declare the permission %.80q.", p.Manifest.Name, permission)
		}
	}
	return r.edit(ctx, user, id, event.Permissions, func(p *plugin.Plugin) {
		for _, permission := range permissions {
			if permission.Among(p.Revoked) != granted {
				continue
			}
			p.Revoked = slices.DeleteFunc(slices.Clone(p.Revoked), func(revoked plugin.Permission) bool { return permission.Among([]plugin.Permission{revoked}) })
			if !granted {
				p.Revoked = append(p.Revoked, permission.As(p.Manifest.Permissions))
			}
			if needsRestart(p, permission, granted) {
				p.Generation++
			}
		}
	})
}

// needsRestart is true of what a process uses only as it starts. Every other permission is checked at each use.
func needsRestart(p *plugin.Plugin, permission plugin.Permission, granted bool) bool {
	usedByOnLoad := permission.Among([]plugin.Permission{plugin.PermissionRegisterTools, plugin.PermissionSubscribe})
	return p.Manifest.Native != nil || len(p.Manifest.Servers) > 0 || permission == plugin.PermissionServices || (granted && usedByOnLoad && p.Manifest.Runtime.Loads)
}

// Restart starts a plugin afresh from its installed files.
func (r *Registry) Restart(ctx context.Context, user plugin.UserID, id string) (*plugin.Plugin, error) {
	return r.edit(ctx, user, id, event.Reload, func(p *plugin.Plugin) { p.Generation++ })
}

func (r *Registry) edit(ctx context.Context, user plugin.UserID, id string, reason event.Reason, change func(*plugin.Plugin)) (*plugin.Plugin, error) {
	if err := r.beginWriting(ctx); err != nil {
		return nil, err
	}
	defer r.endWriting()
	current, err := r.Get(id)
	if err != nil {
		return nil, err
	}
	next := *current
	change(&next)
	return &next, r.save(ctx, user, &next, reason)
}

// Uninstall removes a plugin with its credentials and settings.
func (r *Registry) Uninstall(ctx context.Context, user plugin.UserID, id string) error {
	if err := r.beginWriting(ctx); err != nil {
		return err
	}
	defer r.endWriting()
	if r.record(id) == nil {
		return NotFound(id)
	}
	err := r.store(func() error {
		if err := r.Repo.DeletePlugin(context.WithoutCancel(ctx), id, plugin.Audited(ctx, user, "plugin.uninstall", id, "")); err != nil {
			return fmt.Errorf("uninstall %s: %w", id, err)
		}
		r.publish(id, nil, event.Uninstall)
		return nil
	})
	r.owed = append(r.owed, r.sweepSoon)
	return err
}

// beginWriting waits until nobody else is changing plugins, on any node, and the list is as it is stored.
func (r *Registry) beginWriting(ctx context.Context) error {
	if r.node != nil {
		return r.node.beginWriting(ctx)
	}
	r.writing.Lock()
	return nil
}

func (r *Registry) endWriting() {
	owed := r.owed
	r.owed = nil
	if r.node != nil {
		r.node.turn.Release()
	}
	r.writing.Unlock()
	for _, pay := range owed {
		pay()
	}
}

// store runs write, which publishes what it has stored. It, save, commit and sweep run between beginWriting and endWriting.
func (r *Registry) store(write func() error) error {
	r.publishing.Lock()
	defer r.publishing.Unlock()
	err := write()
	r.owed, r.afterWriting = append(r.owed, r.afterWriting...), nil
	if err != nil && r.node != nil {
		r.sweepSoon() // That reads the list again: a write whose answer was lost may have been made.
	}
	return err
}

func (r *Registry) save(ctx context.Context, user plugin.UserID, p *plugin.Plugin, reason event.Reason) error {
	return r.commit(ctx, p, reason, plugin.Audited(ctx, user, "plugin."+string(reason), p.ID, auditTarget(p, reason)))
}

func (r *Registry) commit(ctx context.Context, p *plugin.Plugin, reason event.Reason, audit plugin.AuditEntry) error {
	return r.store(func() (err error) {
		if p.Revision, err = r.Repo.SavePlugin(context.WithoutCancel(ctx), p.Record, audit); err != nil {
			return fmt.Errorf("%s %s: %w", reason, p.ID, err)
		}
		if previous := r.record(p.ID); previous != nil && previous.Installation != p.Installation {
			r.publish(p.ID, nil, event.Uninstall)
		}
		r.publish(p.ID, p, reason)
		return nil
	})
}

// auditTarget says what holds after a change.
func auditTarget(p *plugin.Plugin, reason event.Reason) string {
	switch s := p.Sandbox; reason {
	case event.Permissions:
		return fmt.Sprint("revoked=", p.Revoked)
	case event.Policy:
		return fmt.Sprintf("approval=%s auto_update=%t only_in=%q tools_only=%.80q tools_off=%.80q", p.Approval, p.AutoUpdate, p.Reach.OnlyIn, p.Reach.ToolsOnly, p.Reach.ToolsOff)
	case event.Sandbox:
		return fmt.Sprintf("read=%q write=%q sockets=%q network=%q trusted=%t", s.Read, s.Write, s.Sockets, s.Network, s.Trusted)
	default:
		return p.Version
	}
}

// publish and publishEntry run under r.publishing.
func (r *Registry) publish(id string, p *plugin.Plugin, reason event.Reason) {
	switch {
	case p == nil:
		r.publishEntry(id, nil, reason)
	case p.Unread:
		r.publishEntry(id, new(r.lazyEntry(&p.Record, p, briefly)), reason)
	default:
		r.publishEntry(id, new(entryOf(p)), reason)
	}
}

func (r *Registry) publishEntry(id string, e *entry, reasons ...event.Reason) {
	byID := maps.Clone(r.plugins.Load().byID)
	if delete(byID, id); e != nil {
		byID[id] = *e
		r.node.watchTrial(e.record)
	}
	r.plugins.Store(newInstalled(byID))
	for _, reason := range reasons {
		r.Changes.Publish(event.Change{Reason: reason, PluginID: id})
	}
}

// sweep deletes the packages that nothing uses, those of an interrupted install among them.
func (r *Registry) sweep() {
	var spared []string
	if r.instances != nil {
		spared = r.instances.digests()
	}
	for _, e := range r.plugins.Load().byID {
		spared = append(spared, e.record.Digests()...)
	}
	if err := r.Packages.Retain(spared); err != nil {
		r.Log.Warn("could not delete an unused package", "error", err)
	}
}

// sweepSoon is sweep for a caller that is not writing. A node leaves it to the background, since another may be installing.
func (r *Registry) sweepSoon() {
	if r.node != nil {
		r.node.sweepLater()
		return
	}
	r.writing.Lock()
	defer r.endWriting()
	r.sweep()
}

// sweepAfter takes the files of a version whose process has outlived it.
func (r *Registry) sweepAfter(ended *plugin.Plugin) {
	if current := r.record(ended.ID); current == nil || !slices.Contains(current.Digests(), ended.Digest) {
		r.sweepSoon()
	}
}
