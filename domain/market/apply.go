package market

import (
	"context"
	"maps"
	"slices"

	"plughost/domain/event"
	"plughost/domain/plugin"
	"plughost/domain/registry"
)

// Apply asks for updates to be installed. If it names no plugin, it stands for all that have one.
type Apply struct {
	IDs []string `json:"ids,omitempty"`
	// Digests holds, by plugin id, the digest of a review that the user accepted. Without one, an update must ask for nothing more.
	Digests map[string]string `json:"digests,omitempty"`
	// OnlyAuto leaves out the plugins that are not set to update automatically.
	OnlyAuto bool `json:"onlyAuto,omitzero"`
}

// Result says how one plugin fared.
type Result string

// The results of an update. Only Updated has changed anything.
const (
	Updated      Result = "updated"
	UpToDate     Result = "up_to_date"
	NeedsConsent Result = "needs_consent"
	Skipped      Result = "skipped"
	Failed       Result = "failed"
)

// Outcome is what became of one plugin's update.
type Outcome struct {
	PluginID  string         `json:"pluginId"`
	Status    Result         `json:"status"`
	From      string         `json:"from,omitzero"`
	Version   string         `json:"version,omitzero"`
	Review    *plugin.Review `json:"review,omitzero"`
	ErrorCode plugin.Code    `json:"errorCode,omitzero"`
	Message   string         `json:"message,omitzero"`
}

// ApplyUpdates gives an outcome for each plugin that is named, or that has an update. One failure does not end the batch.
func (m *Market) ApplyUpdates(ctx context.Context, user plugin.UserID, request Apply) ([]Outcome, error) {
	named := distinct(slices.AppendSeq(slices.Clone(request.IDs), maps.Keys(request.Digests)))
	plugins := slices.DeleteFunc(m.fromMarket(), func(p *plugin.Plugin) bool {
		return (len(named) > 0 && !slices.Contains(named, p.ID)) || (request.OnlyAuto && !p.AutoUpdate)
	})
	if err := refreshNow(ctx, m.origins(plugins)...); err != nil {
		return nil, err
	}
	var outcomes []Outcome
	for _, id := range named {
		outcomes = append(outcomes, m.applyNamed(ctx, user, id, request))
	}
	for _, p := range plugins {
		if c, has := m.candidateFor(p); has && len(named) == 0 {
			outcomes = append(outcomes, m.applyUnnamed(ctx, user, c, request.OnlyAuto))
		}
	}
	return outcomes, ctx.Err()
}

func (m *Market) applyNamed(ctx context.Context, user plugin.UserID, id string, request Apply) Outcome {
	p, err := m.updatable(id)
	if err != nil {
		return m.ended(ctx, Outcome{PluginID: id}, err)
	}
	outcome := Outcome{PluginID: id, Status: UpToDate, From: p.Version}
	c, has := m.candidateFor(p)
	switch {
	case request.OnlyAuto && !p.AutoUpdate:
		outcome.Status, outcome.Message = Skipped, "It is not set to update automatically."
	case has:
		return m.apply(ctx, user, c, request)
	case c.shelf != nil && c.shelf.lastFailure() != nil:
		return m.ended(ctx, outcome, c.shelf.lastFailure())
	}
	return outcome
}

// applyUnnamed leaves alone a version that was rejected before.
func (m *Market) applyUnnamed(ctx context.Context, user plugin.UserID, c candidate, onlyAuto bool) Outcome {
	if m.rejected(c) {
		outcome := c.outcome(Skipped)
		outcome.Message = "That version failed to load or was rolled back. Name the plugin to install it anyway."
		return outcome
	}
	return m.apply(ctx, user, c, Apply{OnlyAuto: onlyAuto})
}

func (c candidate) outcome(status Result) Outcome {
	return Outcome{PluginID: c.installed.ID, Status: status, From: c.installed.Version, Version: c.version.Version}
}

func (m *Market) apply(ctx context.Context, user plugin.UserID, c candidate, request Apply) Outcome {
	digest := request.Digests[c.installed.ID]
	if known := c.attempt(m.note(c.installed)).Review; digest == "" && known != nil && known.NeedsConsent() {
		outcome := c.outcome(NeedsConsent)
		outcome.Review = m.describe(ctx, c).Review
		return outcome
	}
	outcome := c.outcome(Updated)
	err := m.withPackage(ctx, c.release, func(install registry.Install, review *plugin.Review) error {
		m.noteReview(c, install, review)
		if review.Digest == c.installed.Digest {
			outcome.Status = UpToDate
			return nil
		}
		install.User, install.Digest, install.OnlyIfNoWider, install.Reason = user, digest, digest == "", event.MarketUpdate
		end, err := m.takeTurn(ctx, review.ID)
		if err != nil {
			return err
		}
		defer end()
		// What the owner did during the download stands: this may no longer be an update, or be wanted.
		install.Admit = func() error {
			now, err := m.Registry.Get(c.installed.ID)
			if err != nil || now.Installation != c.installed.Installation || now.Digest != c.installed.Digest || (request.OnlyAuto && !now.AutoUpdate) {
				return plugin.Errorf(plugin.CodeConflict, "%s was changed while its update was being downloaded.", c.installed.ID)
			}
			return nil
		}
		_, err = m.Registry.Install(ctx, install)
		return err
	})
	return m.ended(ctx, outcome, err)
}

// ended amends an outcome if there is an error.
func (m *Market) ended(ctx context.Context, outcome Outcome, err error) Outcome {
	if err == nil {
		return outcome
	}
	failure := m.Describe(ctx, err)
	if outcome.Review = failure.Review; failure.Code == plugin.CodeReviewRequired {
		outcome.Status = NeedsConsent
	} else {
		outcome.Status, outcome.ErrorCode, outcome.Message = Failed, failure.Code, failure.Message
	}
	return outcome
}

// SetAutoUpdate says whether the timer may update a plugin. It can always be switched off.
func (m *Market) SetAutoUpdate(ctx context.Context, user plugin.UserID, id string, on bool) (*plugin.Plugin, error) {
	if _, err := m.updatable(id); on && err != nil {
		return nil, err
	}
	return m.Registry.SetAutoUpdate(ctx, user, id, on)
}
