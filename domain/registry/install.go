package registry

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"plughost/domain/event"
	"plughost/domain/files"
	"plughost/domain/format"
	"plughost/domain/plugin"
)

// The sources of a package. With its id, the source is a plugin's identity.
const (
	SourceLocal   = "local"
	SourceBundled = "bundled"
	SourceDev     = "dev"
)

// Install asks for a package to be installed, or to update the plugin of its id.
type Install struct {
	User    plugin.UserID
	Package *format.Package
	Source  string
	// Digest is that of the review that the user accepted.
	Digest string
	// Replace allows a plugin of the same id from another source to be removed.
	Replace bool
	// Approval is empty for the policy that the plugin has, or its format's default.
	Approval plugin.Approval
	// Offer, if set, says which files and folders the package's servers are to be granted, unless NoGrants declines them.
	Offer    func(*plugin.Manifest) Offer
	NoGrants bool
	// Reach and Disabled narrow the plugin from its first moment. What they leave unsaid stays as it was.
	Reach    plugin.Reach
	Disabled bool

	// Signature is one that came beside the package, verified. It counts as the package's own would.
	Signature *plugin.Signature
	// OnlyIfNoWider replaces Digest: the package is installed if it is an update that needs no consent, and is otherwise REVIEW_REQUIRED.
	OnlyIfNoWider bool
	// Admit, if set, may refuse the install at a moment when no plugin can change, on any node.
	Admit func() error
	// Reason, if set, is what the change is announced and audited as.
	Reason event.Reason

	// devPath is the folder of a plugin under development.
	devPath string
}

// Offer is the files and folders that a plugin's servers name: those that can be granted, and why others cannot.
type Offer struct {
	Folders  []plugin.OfferedFolder
	Withheld []plugin.Unavailable
}

func (r *Registry) checkCommand(m *plugin.Manifest) error {
	if m.Command == "" {
		return nil
	}
	for _, other := range r.List() {
		if other.ID != m.ID && strings.EqualFold(m.Command, other.Manifest.Command) {
			return plugin.Errorf(plugin.CodeConflict, "The command %q already belongs to the plugin %q.", m.Command, other.ID)
		}
	}
	return nil
}

// Install switches over in one transaction, after every check, and back if the new version does not start:
// a failure leaves what was installed working.
func (r *Registry) Install(ctx context.Context, install Install) (*plugin.Plugin, error) {
	return r.change(ctx, func() (*plugin.Plugin, *trial, error) {
		if install.Admit != nil {
			if err := install.Admit(); err != nil {
				return nil, nil, err
			}
		}
		review, err := r.consented(install)
		if err != nil {
			return nil, nil, err
		}
		return r.switchTo(ctx, install, review)
	})
}

// switchTo installs a reviewed package, under r.writing. It returns a trial if the new version has yet to prove itself.
func (r *Registry) switchTo(ctx context.Context, install Install, review *plugin.Review) (_ *plugin.Plugin, _ *trial, err error) {
	installed, _ := r.Get(review.ID)
	displaced := installed
	if review.Replaces {
		installed = nil
	}
	if earlier := r.trialOf(installed); earlier != nil {
		return nil, earlier, errOnTrial
	}
	defer func() {
		// A sweep reads the whole store, and a first install leaves nothing unused in it.
		if displaced != nil || err != nil {
			r.sweep()
		}
	}()
	p, granted, err := r.prepare(install, review, installed)
	if err != nil {
		return nil, nil, err
	}
	if err := r.tryOut(ctx, p, review.InstalledVersion != ""); err != nil {
		return nil, nil, errors.Join(err, r.reject(ctx, install, installed, p, err))
	}
	reason, atStake := event.Install, []Place(nil)
	if installed != nil {
		reason = event.Update
		if install.devPath == "" && installed.Digest != p.Digest {
			atStake = r.succeed(install, installed, p, granted)
		}
	}
	if displaced != nil {
		p.Revision = displaced.Revision
	}
	r.node.spread(ctx, p.Digest)
	if reason = cmp.Or(install.Reason, reason); len(atStake) == 0 {
		return p, nil, r.save(ctx, install.User, p, reason)
	}
	pending, err := r.beginTrial(ctx, install, p, reason, atStake)
	return nil, pending, err
}

// prepare stores the package and returns the plugin as it is to be, with the folders that it gains. installed is nil but for an update.
func (r *Registry) prepare(install Install, review *plugin.Review, installed *plugin.Plugin) (_ *plugin.Plugin, granted []plugin.OfferedFolder, _ error) {
	now := time.Now().UTC().Truncate(time.Microsecond)
	record := plugin.Record{ID: review.ID, Installation: uuid.NewString(), Source: install.Source, Enabled: true, InstalledAt: now}
	if installed != nil {
		record = installed.Record
	}
	install.narrow(&record)
	if !install.NoGrants {
		granted = record.Sandbox.Grant(review.Folders)
	}
	// An author expects a fresh start even if no file has changed.
	if install.devPath != "" || len(granted) > 0 {
		record.Generation++
	}
	record.SetRelease(plugin.Release{Name: review.Name, Version: review.Version, Digest: review.Digest, Approved: review.Access, Signature: review.Signature})
	record.DevPath, record.UpdatedAt = install.devPath, now
	if install.devPath == "" {
		record.PublisherKeyID = cmp.Or(record.PublisherKeyID, review.Signature.KeyID)
	}
	// A rollback's files are there already.
	if install.Package != nil {
		if err := r.Packages.Put(install.Package, review.Digest); err != nil {
			return nil, nil, err
		}
	}
	p := r.open(record)
	if p.Unread {
		return nil, nil, plugin.Errorf(plugin.CodeNotAvailable, "%s", p.LoadError)
	}
	if p.LoadError != "" {
		return nil, nil, plugin.Errorf(plugin.CodePackageInvalid, "The package changed while it was being installed.")
	}
	p.Approval = cmp.Or(install.Approval, p.Approval, p.Manifest.DefaultApproval)
	// A version in another format has other names for what was revoked.
	p.Revoked = slices.Clone(p.Revoked)
	for i, permission := range p.Revoked {
		p.Revoked[i] = permission.As(p.Manifest.Permissions)
	}
	return p, granted, r.checkCommand(p.Manifest)
}

// succeed notes in next the way back to the version that it replaces, and returns the processes that it must start.
func (r *Registry) succeed(install Install, installed, next *plugin.Plugin, granted []plugin.OfferedFolder) []Place {
	switch {
	case install.Reason == event.Rollback:
		next.RejectedVersion = installed.Version
	case next.RejectedVersion == next.Version:
		next.RejectedVersion = ""
	}
	atStake := r.instances.atStake(install.User, installed, next)
	switch {
	case len(atStake) > 0:
		next.Trial = &plugin.Trial{Replaced: installed.Release(), PublisherKeyID: installed.PublisherKeyID, RejectedVersion: installed.RejectedVersion, Granted: granted}
	case installed.LoadError == "":
		next.Previous = new(installed.Release())
	case next.Previous != nil && next.Previous.Digest == next.Digest:
		next.Previous = nil
	}
	return atStake
}

// reject remembers the version of an update whose script cannot run.
func (r *Registry) reject(ctx context.Context, install Install, installed, failed *plugin.Plugin, cause error) error {
	if installed == nil || install.devPath != "" || install.Reason == event.Rollback || plugin.CodeOf(cause) != plugin.CodePackageInvalid {
		return nil
	}
	next := *installed
	next.RejectedVersion = failed.Version
	audit := plugin.Audited(ctx, install.User, "plugin."+string(cmp.Or(install.Reason, event.Update)), next.ID, failed.Version)
	audit.Outcome = plugin.OutcomeOf(cause)
	return r.commit(ctx, &next, event.Policy, audit)
}

// narrow leaves the folders of an installed plugin alone: its owner may have changed them.
func (i Install) narrow(record *plugin.Record) {
	record.Enabled = record.Enabled && !i.Disabled
	if record.Digest == "" {
		record.Reach.OnlyIn = i.Reach.OnlyIn
	}
	if i.Reach.ToolsOnly != nil {
		record.Reach.ToolsOnly = i.Reach.ToolsOnly
	}
	record.Reach.ToolsOff = slices.Compact(slices.Sorted(slices.Values(slices.Concat(record.Reach.ToolsOff, i.Reach.ToolsOff))))
}

// RefuseDataDir keeps the vault's key and the owner's token out of a package that is made of a folder.
func RefuseDataDir(folder, dataDir string) error {
	info, err := os.Stat(folder)
	if err != nil {
		return nil // opening it says what is wrong
	}
	dataDir, _ = filepath.Abs(dataDir)
	// Merely opening and closing the database's file would drop the locks that SQLite holds on it.
	if !info.IsDir() && filepath.Dir(files.RealPath(folder)) == files.RealPath(dataDir) {
		return plugin.Errorf(plugin.CodeInvalidRequest, "%s is among the host's own files. Keep packages outside its data directory.", folder)
	}
	for above := files.RealPath(dataDir); ; above = filepath.Dir(above) {
		if other, err := os.Stat(above); err == nil && os.SameFile(info, other) {
			return plugin.Errorf(plugin.CodeInvalidRequest, "%s holds the host's data directory, which a plugin must not see.", folder)
		}
		if above == filepath.Dir(above) {
			return nil
		}
	}
}
