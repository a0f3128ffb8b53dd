package registry

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"plughost/domain/format"
	"plughost/domain/plugin"
	"plughost/domain/theme"
)

// Review is ReviewInstall for a package that is offered no folders.
func (r *Registry) Review(pkg *format.Package, source string) (*plugin.Review, error) {
	return r.ReviewInstall(Install{Package: pkg, Source: source})
}

// ReviewInstall checks a package and says what installing it would grant. It writes nothing.
func (r *Registry) ReviewInstall(install Install) (*plugin.Review, error) {
	m, signature, err := format.Check(install.Package, r.Locale)
	if err != nil {
		return nil, err
	}
	digest, err := install.Package.Digest()
	if err != nil {
		return nil, err
	}
	attribute(m, install.Source)
	review, offer := describe(m, install.Package, digest, install.Source), install.offer(m)
	review.Folders, review.Unavailable = offer.Folders, append(review.Unavailable, offer.Withheld...)
	installed, _ := r.Get(m.ID)
	pinned := ""
	if installed != nil && installed.Source == install.Source {
		pinned = installed.PublisherKeyID
	}
	review.Signature = signature
	if beside := install.Signature; beside != nil && (!signature.Signed || beside.KeyID == pinned) {
		review.Signature = *beside
	}
	switch {
	case installed == nil:
	case installed.Source != install.Source:
		review.InstalledVersion, review.Replaces = installed.Version, true
	case pinned != "" && review.Signature.KeyID != pinned:
		review.InstalledVersion, review.Replaces, review.PinnedKeyID = installed.Version, true, pinned
	default:
		return review, r.compare(review, install, m, installed)
	}
	return review, nil
}

// describe returns the review of a first install.
func describe(m *plugin.Manifest, files fs.FS, digest, source string) *plugin.Review {
	return &plugin.Review{
		Digest: digest, ID: m.ID, Name: m.Name, Version: m.Version, Author: m.Author, Description: m.Description,
		Source: source, Access: m.Access(), Added: m.Access(), ManualCount: len(m.Manuals),
		Tools: format.ToolNames(m), Unavailable: slices.Concat(m.Unavailable, refusedThemes(files, m)),
	}
}

// compare makes it the review of an update.
func (r *Registry) compare(review *plugin.Review, install Install, m *plugin.Manifest, installed *plugin.Plugin) (err error) {
	review.InstalledVersion, review.Added, review.Kept = installed.Version, m.Beyond(installed), installed.Sandbox
	if !install.NoGrants {
		review.Added.Folders = installed.Sandbox.Lacks(review.Folders)
	}
	review.Unbinds, err = r.instances.Values.Unbound(context.Background(), installed, m)
	return err
}

// refusedThemes tells the owner beforehand of the themes that will not be offered.
func refusedThemes(pkg fs.FS, m *plugin.Manifest) (refused []plugin.Unavailable) {
	for _, t := range m.Themes {
		sheet, err := fs.ReadFile(pkg, t.Path)
		if err == nil {
			_, err = theme.Sanitize(sheet)
		}
		if err != nil {
			refused = append(refused, plugin.Unavailable{Name: "theme " + t.ID, Reason: err.Error()})
		}
	}
	return refused
}

// maxPlugins bounds, with maxWorkspaces, the processes, logs and packages that a host keeps.
const maxPlugins = 5000

// requireRoom lets an installed plugin be updated whatever the count.
func (r *Registry) requireRoom(id string) error {
	byID := r.plugins.Load().byID
	if _, installed := byID[id]; !installed && len(byID) >= maxPlugins {
		return plugin.Errorf(plugin.CodeLimitExceeded, "%d plugins are installed, which is the limit. Uninstall one first.", maxPlugins)
	}
	return nil
}

func (r *Registry) consented(install Install) (*plugin.Review, error) {
	review, err := r.ReviewInstall(install)
	if err != nil {
		return nil, err
	}
	if err := r.requireRoom(review.ID); err != nil {
		return nil, err
	}
	return review, install.consents(review)
}

func (i Install) consents(review *plugin.Review) error {
	refusal := &plugin.Error{Code: plugin.CodeReviewRequired, Review: review}
	switch {
	case i.OnlyIfNoWider && !review.NeedsConsent():
		return nil
	case i.OnlyIfNoWider && review.PinnedKeyID != "":
		return errReplaces(review)
	case i.OnlyIfNoWider || i.Digest == "":
		refusal.Message = "Show the review to the user, then repeat the request with its digest."
	case i.Digest != review.Digest:
		refusal.Message = "The package has changed since that review. Here is the new one."
	case review.Replaces && !i.Replace:
		return errReplaces(review)
	default:
		return nil
	}
	return refusal
}

func errReplaces(review *plugin.Review) error {
	return &plugin.Error{Code: plugin.CodeSourceConflict, Review: review, Message: fmt.Sprintf(
		"%s. Replacing it erases its credentials and settings; ask for that with `replace`.", review.Conflict())}
}
