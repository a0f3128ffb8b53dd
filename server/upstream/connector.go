// Package upstream is the host's MCP client: it starts or reaches a plugin's server, over any transport and revision.
package upstream

import (
	"cmp"
	"context"
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"plughost/domain/plugin"
	"plughost/server/native"
)

// maxRemembered is far more servers than one host runs.
const maxRemembered = 4096

// Accounts holds the sign-ins to remote servers.
type Accounts interface {
	ServerToken(ctx context.Context, seat plugin.Seat) (string, error)
	Challenged(ctx context.Context, seat plugin.Seat, challenge plugin.Challenge, mayRenew bool) (renewed bool, err error)
}

// Config is what a Connector needs.
type Config struct {
	Accounts Accounts
	Native   *native.Launcher
	// Outside follows no redirect.
	Outside http.RoundTripper
	// Path lists the folders in which commands are sought. Empty means the host's PATH.
	Path         string
	StartTimeout time.Duration
	Version      string
}

// Connector makes connections. Its methods may run concurrently.
type Connector struct {
	config Config
	// eras spares a server the wrong handshake from its second start on.
	eras *lru.Cache[serverKey, era]
}

type serverKey struct {
	user                         plugin.UserID
	installation, digest, server string
}

// New returns a connector.
func New(config Config) *Connector {
	eras, _ := lru.New[serverKey, era](maxRemembered) // it fails only for a size of zero
	return &Connector{config: config, eras: eras}
}

// Connect returns a plugin.Connection that has greeted its server. ctx bounds only the start.
func (n *Connector) Connect(ctx context.Context, launch plugin.Launch) (plugin.Process, error) {
	seat := launch.Seat
	limit := cmp.Or(seat.Server.StartTimeout, n.config.StartTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, &slowStart{limit})
	defer cancel()

	key := serverKey{seat.User, seat.Plugin.Installation, seat.Plugin.Digest, seat.Server.ID}
	known, _ := n.eras.Get(key)
	connect := n.reach
	if seat.Server.Local() {
		connect = n.start
	}
	c, err := connect(ctx, launch, known)
	if err != nil {
		n.eras.Remove(key)
		return nil, err
	}
	n.eras.Add(key, c.agreed.Load().era)
	c.listenForChanges(ctx)
	return c, nil
}

type slowStart struct{ limit time.Duration }

func (s *slowStart) Error() string {
	return "it did not answer within " + s.limit.String() + " (serve --server-start-timeout sets that limit)"
}
