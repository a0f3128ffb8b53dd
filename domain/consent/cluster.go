package consent

import (
	"context"

	"plughost/domain/cluster"
)

// Join makes an access value that one node issued good on all.
func (s *Service) Join(link cluster.Link) {
	link.Follow("client_grants", func(ctx context.Context, write cluster.Write) error { return s.reload(ctx, write.Key) })
}
