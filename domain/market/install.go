package market

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"plughost/domain/event"
	"plughost/domain/plugin"
	"plughost/domain/registry"
)

// progressEvery is as often as an eye can follow.
const progressEvery = 100 * time.Millisecond

// Install asks for an entry to be installed. Digest, Replace and Approval are those of registry.Install.
type Install struct {
	ID string `json:"id"`
	// Provider is an id or a name. It may be empty if only one has the entry.
	Provider string `json:"provider,omitzero"`
	// Version is empty for the latest.
	Version  string          `json:"version,omitzero"`
	Digest   string          `json:"digest,omitzero"`
	Replace  bool            `json:"replace,omitzero"`
	Approval plugin.Approval `json:"approval,omitzero"`
	Disabled bool            `json:"disabled,omitzero"`
	// AutoUpdate is nil to leave that as it is, which for a new plugin is off.
	AutoUpdate *bool `json:"autoUpdate,omitzero"`
}

// Progress is how far a download has come. Total is 0 while unknown.
type Progress struct {
	Provider string `json:"provider"`
	ID       string `json:"id"`
	Version  string `json:"version"`
	Received int64  `json:"received"`
	Total    int64  `json:"total"`
}

// release is one version of one provider's entry.
type release struct {
	shelf   *shelf
	entry   *Entry
	version *Version
}

// fixed is false of a folder, which can be edited while its catalogue stays the same, and costs nothing to open again.
func (r release) fixed() bool { return r.shelf.Kind != KindFolder }

// key changes whenever a fixed package does.
func (r release) key() string {
	return fingerprint(r.shelf.ID, r.entry.ID, r.entry.PluginID, r.version.Version, string(r.version.Locator))
}

// Install takes the two steps of registry.Install. The package is downloaded in the first, and kept for the second, which on another node downloads it again.
func (m *Market) Install(ctx context.Context, user plugin.UserID, request Install) (*plugin.Plugin, error) {
	r, err := m.resolve(ctx, request)
	if err != nil {
		return nil, err
	}
	var p *plugin.Plugin
	err = m.withPackage(ctx, r, func(install registry.Install, review *plugin.Review) error {
		install.Digest, install.Replace, install.Approval = request.Digest, request.Replace, request.Approval
		install.User, install.Disabled, install.Reason = user, request.Disabled, event.MarketInstall
		end, err := m.takeTurn(ctx, review.ID)
		if err != nil {
			return err
		}
		defer end()
		p, err = m.Registry.Install(ctx, install)
		return err
	})
	if err != nil {
		return nil, err
	}
	m.noteListing(r, p, p.Digest, p.Version)
	m.takeNotes(r.shelf)
	if request.AutoUpdate != nil && *request.AutoUpdate != p.AutoUpdate {
		return m.Registry.SetAutoUpdate(ctx, user, p.ID, *request.AutoUpdate)
	}
	return p, nil
}

// takeTurn orders the market's installs of one plugin. Others go ahead, since a server may take minutes to start.
func (m *Market) takeTurn(ctx context.Context, pluginID string) (end func(), err error) {
	own := make(chan struct{})
	for {
		other, taken := m.switching.LoadOrStore(pluginID, own)
		if !taken {
			return func() {
				m.switching.Delete(pluginID)
				close(own)
			}, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// resolve goes by a fresh catalogue if the provider can be reached, and otherwise by the cache.
func (m *Market) resolve(ctx context.Context, request Install) (r release, err error) {
	shelves, err := m.chosen(request.Provider)
	if err != nil {
		return r, err
	}
	if len(shelves) > 1 {
		holder, _, err := find(ctx, shelves, request.ID)
		if err != nil {
			return r, err
		}
		shelves = []*shelf{holder}
	}
	if err := refreshNow(ctx, shelves...); err != nil {
		return r, err
	}
	if r.shelf, r.entry, err = lookUp(shelves, request.ID); err == nil {
		r.version, err = r.entry.choose(request.Version)
	}
	return r, err
}

// withPackage gives use a package that is what its catalogue says. If use answers with a review, the download is kept for the consent.
func (m *Market) withPackage(ctx context.Context, r release, use func(registry.Install, *plugin.Review) error) (err error) {
	download := m.downloads.take(r.key())
	if download == nil {
		if download, err = m.download(ctx, r); err != nil {
			return err
		}
	}
	install := registry.Install{Package: download.Package, Signature: download.Signature, Source: r.shelf.source(r.entry.ID), Offer: m.Offer}
	review, err := m.Registry.ReviewInstall(install)
	if err == nil {
		err = m.checkIdentity(r, download, review)
	}
	if err == nil {
		err = use(install, review)
	}
	if asksForReview(err) && r.fixed() {
		m.downloads.keep(r.key(), download)
	} else {
		_ = download.Close()
	}
	return err
}

func (m *Market) checkIdentity(r release, download *Download, review *plugin.Review) error {
	if !download.SelfNamed && (review.ID != r.entry.PluginID || !sameVersion(review.Version, r.version.Version)) {
		return plugin.Errorf(plugin.CodeIntegrity, "%s lists this package as %s %s, but it is %s %s.",
			r.shelf.Name, r.entry.PluginID, r.version.Version, review.ID, review.Version)
	}
	if installed := r.shelf.installedFrom(r.entry.ID, m.Registry.List()); installed != nil && installed.ID != review.ID {
		return plugin.Errorf(plugin.CodeIntegrity, "%s is installed from this entry, whose package is now another plugin, %s. Uninstall it to install that.",
			installed.ID, review.ID)
	}
	return nil
}

func (m *Market) download(ctx context.Context, r release) (*Download, error) {
	coalesced := rate.Sometimes{Interval: progressEvery}
	progress := Progress{Provider: r.shelf.ID, ID: r.entry.ID, Version: r.version.Version}
	download, err := m.Sources.Open(ctx, r.shelf.Provider, r.entry, r.version, func(received, total int64) {
		if progress.Received, progress.Total = received, total; received != total {
			coalesced.Do(func() { m.announce(eventProgress, progress) })
		}
	})
	if err == nil && progress.Received > 0 {
		progress.Total = progress.Received
		m.announce(eventProgress, progress)
	}
	return download, err
}
