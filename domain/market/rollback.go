package market

import (
	"context"

	"plughost/domain/plugin"
)

// RollBack is Registry.RollBack, unless the plugin's provider has yanked that version, as of its last read.
func (m *Market) RollBack(ctx context.Context, user plugin.UserID, id, digest string) (*plugin.Plugin, error) {
	if p, err := m.Registry.Get(id); err == nil && p.Previous != nil {
		previous := *p
		previous.SetRelease(*p.Previous)
		if standing := m.Standing(&previous); standing.Yanked {
			return nil, errYanked(id, previous.Version, standing.YankReason)
		}
	}
	return m.Registry.RollBack(ctx, user, id, digest)
}
