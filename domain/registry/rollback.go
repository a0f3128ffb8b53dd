package registry

import (
	"context"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// RollBack updates a plugin to the version that the last update replaced, so that doing it twice goes forward again.
// digest is that of the review that the user accepted, and is needed only if that version needs consent.
func (r *Registry) RollBack(ctx context.Context, user plugin.UserID, id, digest string) (*plugin.Plugin, error) {
	return r.change(ctx, func() (*plugin.Plugin, *trial, error) {
		current, err := r.Get(id)
		if err != nil {
			return nil, nil, err
		}
		if earlier := r.trialOf(current); earlier != nil {
			return nil, earlier, errOnTrial
		}
		install := Install{User: user, Source: current.Source, Digest: digest, OnlyIfNoWider: digest == "", Reason: event.Rollback}
		review, err := r.reviewPrevious(install, current)
		if err != nil {
			return nil, nil, err
		}
		if err := install.consents(review); err != nil {
			return nil, nil, err
		}
		return r.switchTo(ctx, install, review)
	})
}

func (r *Registry) reviewPrevious(install Install, current *plugin.Plugin) (*plugin.Review, error) {
	if current.Previous == nil {
		return nil, plugin.Errorf(plugin.CodeConflict, "%s has no previous version to go back to.", current.ID)
	}
	record := current.Record
	record.SetRelease(*current.Previous)
	previous := r.open(record)
	if previous.LoadError != "" {
		return nil, plugin.Errorf(plugin.CodePackageInvalid, "Version %s of %s cannot be restored. %s", record.Version, record.ID, previous.LoadError)
	}
	review := describe(previous.Manifest, previous.Files, record.Digest, record.Source)
	review.Signature = record.Signature
	return review, r.compare(review, install, previous.Manifest, current)
}
