package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"plughost/domain/event"
	"plughost/domain/format"
	"plughost/domain/plugin"
)

// maxDevPlugins bounds the watches, which the system rations for each account.
const maxDevPlugins = 16

// Dev installs plugins from their source folders, and again whenever those change. A plugin runs from a
// copy like any other, so its folder is only ever read, and a bad edit cannot reach the running version.
type Dev struct {
	Registry *Registry
	// Watch calls changed once at the start and then whenever the folder has settled after a change.
	// It returns when ctx ends, or with an error if the folder cannot be watched.
	Watch func(ctx context.Context, folder string, changed func()) error
	Hub   *event.Hub
	Logs  *Logs
	Audit func(plugin.AuditEntry)
	// Owner is whom the reloads that nobody asked for belong to.
	Owner plugin.UserID
	// DataDir must never become part of a package.
	DataDir string

	mu      sync.Mutex
	watches map[devFolder]context.CancelFunc
	closed  bool
	running sync.WaitGroup
}

// Load installs the plugin in the folder. What its review shows is the ceiling of later reloads.
func (d *Dev) Load(ctx context.Context, folder string, install Install) (*plugin.Plugin, error) {
	if d.Registry.node != nil {
		return nil, plugin.Errorf(plugin.CodeUnsupported,
			"A host on PostgreSQL cannot watch a source folder, which only one of its nodes could see. Develop on a personal install, and install the package here.")
	}
	if !filepath.IsAbs(folder) {
		return nil, plugin.Errorf(plugin.CodeInvalidRequest, "path must be absolute.")
	}
	pkg, source, err := d.open(folder)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	install.Package, install.Source, install.devPath = pkg, SourceDev, filepath.Clean(folder)

	r := d.Registry
	defer d.Resume()
	r.writing.Lock()
	defer r.endWriting()
	review, err := r.consented(install)
	if err != nil {
		return nil, err
	}
	if others := slices.DeleteFunc(d.folders(), func(f devFolder) bool { return f.pluginID == review.ID }); len(others) >= maxDevPlugins {
		return nil, plugin.Errorf(plugin.CodeLimitExceeded, "At most %d plugins can be under development. Uninstall one first.", maxDevPlugins)
	}
	install.Reason = event.LoadDev
	p, _, err := r.switchTo(ctx, install, review)
	return p, err
}

func (d *Dev) open(folder string) (*format.Package, io.Closer, error) {
	info, err := os.Stat(folder)
	if err != nil {
		return format.OpenPath(folder) // which says what is wrong
	}
	if !info.IsDir() {
		return nil, nil, plugin.Errorf(plugin.CodeInvalidRequest, "%s is not a folder. Only a source folder can be watched.", folder)
	}
	if err := RefuseDataDir(folder, d.DataDir); err != nil {
		return nil, nil, err
	}
	return format.OpenPath(folder)
}

// Reload starts a plugin afresh. One under development is read again, and may then reach further
// with the permissions that it has: the owner asked for this version.
func (d *Dev) Reload(ctx context.Context, user plugin.UserID, id string) (*plugin.Plugin, error) {
	p, err := d.Registry.Get(id)
	switch {
	case err != nil:
		return nil, err
	case p.DevPath == "" || d.Registry.node != nil:
		return d.Registry.Restart(ctx, user, id)
	}
	return d.reload(ctx, user, folderOf(p), func(_ *plugin.Plugin, review *plugin.Review) error {
		return refuseWider(plugin.Access{Permissions: review.Added.Permissions, Credentials: review.Added.Credentials, Native: review.Added.Native})
	})
}

// errNothingToDo ends a reload quietly.
var errNothingToDo = plugin.Errorf(plugin.CodeConflict, "The plugin was removed or replaced meanwhile.")

// changed reloads a plugin whose folder has changed, within its ceiling, which stays as it is.
func (d *Dev) changed(ctx context.Context, folder devFolder) {
	_, _ = d.reload(ctx, d.Owner, folder, func(current *plugin.Plugin, review *plugin.Review) error {
		if review.Digest == current.Digest {
			return errNothingToDo
		}
		review.Access = current.Approved
		return refuseWider(review.Added)
	})
}

// reload installs what the folder now holds if admit agrees, and tells the user of any failure.
func (d *Dev) reload(ctx context.Context, user plugin.UserID, folder devFolder, admit func(*plugin.Plugin, *plugin.Review) error) (p *plugin.Plugin, err error) {
	r := d.Registry
	r.writing.Lock()
	defer r.endWriting()
	current, err := r.Get(folder.pluginID)
	if err != nil || folderOf(current) != folder {
		return nil, errNothingToDo
	}
	defer func() {
		if err != nil && !errors.Is(err, errNothingToDo) && ctx.Err() == nil {
			d.report(ctx, user, folder, "plugin.reload.error", "It was not reloaded, and the previous version goes on. ", err)
		}
	}()
	pkg, source, err := d.open(folder.path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	review, err := r.Review(pkg, SourceDev)
	if err != nil {
		return nil, err
	}
	if review.ID != current.ID {
		return nil, plugin.Errorf(plugin.CodeConflict, "Its manifest now has the id %q. Load the folder again to install that as a new plugin.", review.ID)
	}
	if err := admit(current, review); err != nil {
		return nil, err
	}
	p, _, err = r.switchTo(ctx, Install{User: user, Package: pkg, Source: SourceDev, Reason: event.Reload, devPath: folder.path}, review)
	return p, err
}

func refuseWider(added plugin.Access) error {
	if added.Empty() {
		return nil
	}
	var names []string
	for _, permission := range added.Permissions {
		names = append(names, string(permission))
	}
	for _, ability := range added.Abilities {
		names = append(names, string(ability))
	}
	for _, server := range added.Servers {
		names = append(names, strings.TrimSpace("another configuration of the MCP server "+server.ID))
	}
	for _, tool := range added.Unasked {
		names = append(names, "unasked calls of "+tool)
	}
	names = append(names, added.Models...)
	for _, host := range slices.Concat(added.Hosts, added.PreviewHosts) {
		names = append(names, "the host "+string(host))
	}
	for _, credential := range added.Credentials {
		names = append(names, "the credential "+credential.Key)
	}
	for _, scope := range added.Files {
		names = append(names, fmt.Sprintf("files to %s in %s %q", scope.Mode, scope.Root, scope.Globs))
	}
	for _, topic := range slices.Concat(added.Publish, added.Subscribe) {
		names = append(names, "the topic "+topic)
	}
	if added.Native != nil {
		names = append(names, "native code, or more for it")
	}
	return plugin.Errorf(plugin.CodePermissionDenied,
		"It now asks for more than was approved: %s. That needs a new review, which `plughost plugin dev` and `plughost install --dev` show.", strings.Join(names, ", "))
}

func (d *Dev) report(ctx context.Context, user plugin.UserID, folder devFolder, action, consequence string, err error) {
	message := consequence + err.Error()
	entry := plugin.Audited(ctx, user, action, folder.pluginID, "")
	entry.Outcome = plugin.OutcomeOf(err)
	d.Audit(entry)
	d.Logs.Add(user, folder.pluginID, "error", message)
	d.Hub.Publish(user, "plugin.loadError", map[string]string{"pluginId": folder.pluginID, "message": message})
}
