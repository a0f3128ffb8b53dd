package pages

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/cluster"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/handlers/edge"
)

// Capabilities and broadcasts are secrets, so they travel only directly.
const (
	askRenew   cluster.Question[application, string]   = "pages.renew"
	askGrant   cluster.Question[application, string]   = "pages.grant"
	askToPages cluster.Question[[]broadcast, struct{}] = "pages.broadcast"
)

// With maxMessage, these bound what waits for one node and what one request to it holds.
const (
	broadcastBacklog = 256
	broadcastParcel  = 16
)

// application is a lease's terms on their way to another node.
type application struct {
	User                                    plugin.UserID
	TokenID, PluginID, Installation, Origin string
	Console, Workspace                      string
	Wanted                                  Wanted
}

type broadcast struct {
	To      site
	Message jsontext.Value
}

// Join lets a page be reached through any node. Its lease stays on one, which its capability names, and so all of its
// requests meet the same process.
func (s *Sites) Join(node edge.Node) {
	s.node, s.leases.link = node, node
	askRenew.Answer(node, func(_ context.Context, a application) (string, error) {
		t, err := s.termsOf(a)
		if err != nil {
			return "", err
		}
		return s.leases.renew(t), nil
	})
	askGrant.Answer(node, func(_ context.Context, a application) (string, error) {
		t, err := s.termsOf(a)
		if err != nil {
			return "", err
		}
		return s.leases.grant(t)
	})

	s.channels.open.Join(node, "pages.open")
	s.channels.courier = cluster.Courier[broadcast]{
		Backlog: broadcastBacklog, Parcel: broadcastParcel,
		Deliver: func(ctx context.Context, to cluster.Node, parcel []broadcast) {
			_, _ = askToPages.AskDirectly(ctx, node, to, parcel)
		},
	}
	askToPages.Answer(node, func(_ context.Context, parcel []broadcast) (struct{}, error) {
		for _, b := range parcel {
			s.channels.deliver(b)
		}
		return struct{}{}, nil
	})
}

func (s *Sites) termsOf(a application) (terms, error) {
	tokens := s.edge.Authority.Tokens(a.User)
	at := slices.IndexFunc(tokens, func(token *permission.Token) bool { return token.ID == a.TokenID })
	origin, err := url.Parse(a.Origin)
	if at < 0 || err != nil {
		return terms{}, errExpired
	}
	return terms{
		user: a.User, token: tokens[at], pluginID: a.PluginID, installation: a.Installation, origin: *origin,
		console: a.Console, wanted: a.Wanted, workspace: a.Workspace,
	}, nil
}

// capabilityFor extends the lease with these terms wherever it is. A new one goes to the plugin's home.
func (s *Sites) capabilityFor(ctx context.Context, p *plugin.Plugin, t terms) (capability string, err error) {
	if s.node == nil {
		return s.leases.grant(t)
	}
	a := application{
		User: t.user, TokenID: t.token.ID, PluginID: t.pluginID, Installation: t.installation, Origin: t.origin.String(),
		Console: t.console, Wanted: t.wanted, Workspace: t.workspace,
	}
	// Every node picks the same, should two have granted one at once.
	if capability = slices.Max(append(askRenew.Gather(ctx, s.node, a), s.leases.renew(t))); capability != "" {
		return capability, nil
	}
	sent, err := s.endpoints.Instances.SendHome(ctx, t.user, p, func(home cluster.Node) (err error) {
		capability, err = askGrant.AskDirectly(ctx, s.node, home, a)
		return err
	})
	if sent || (err != nil && !errors.Is(err, registry.ErrChanged)) {
		return capability, err
	}
	return s.leases.grant(t)
}

// endIfMoved keeps a page whose plugin has moved away from starting a second process here. The console opens it anew.
func (s *Sites) endIfMoved(l *lease) error {
	if s.endpoints.Instances.HomeElsewhere(l.user, l.pluginID) == "" {
		return nil
	}
	s.leases.endIf(l.user, func(other *lease) bool { return other == l })
	return errExpired
}

// forwarded hands on the request of a page whose lease is on another node.
func (s *Sites) forwarded(w http.ResponseWriter, r *http.Request) bool {
	holder, alive := cluster.Holder(s.leases.link, capabilityOf(r))
	if alive {
		s.node.Forward(holder, w, r)
	}
	return alive
}
