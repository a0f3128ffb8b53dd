package storage

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"plughost/domain/cluster"
)

const (
	connectTimeout = 5 * time.Second
	// probeInterval finds a server that has vanished without closing its connections.
	probeInterval = 5 * time.Second
)

// errBadURL quotes nothing of it: where a URL cannot be parsed, any part may be the password.
var errBadURL = errors.New("--database-url must be like postgres://user:password@host:5432/database, " +
	"with any of @ / ? # % in the password percent-encoded")

// Postgres says how to reach a PostgreSQL database. Its text names the database, and never the password.
type Postgres struct{ config *pgx.ConnConfig }

// ParsePostgres reads a URL.
func ParsePostgres(text string) (Postgres, error) {
	scheme, rest, _ := strings.Cut(text, "://")
	// An @ past the host is the end of a password that has been taken for a host and a path.
	end := strings.IndexAny(rest, "/?#")
	if _, err := url.Parse(text); err != nil || (scheme != "postgres" && scheme != "postgresql") || (end >= 0 && strings.Contains(rest[end:], "@")) {
		return Postgres{}, errBadURL
	}
	config, err := pgx.ParseConfig(text)
	if err != nil {
		// The outer error quotes the URL.
		if cause := errors.Unwrap(err); cause != nil {
			return Postgres{}, fmt.Errorf("--database-url: %w", cause)
		}
		return Postgres{}, errBadURL
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	probes := net.KeepAliveConfig{Enable: true, Idle: probeInterval, Interval: probeInterval, Count: 3}
	config.DialFunc = (&net.Dialer{Timeout: config.ConnectTimeout, KeepAliveConfig: probes}).DialContext
	config.RuntimeParams["application_name"] = "plughost"
	config.RuntimeParams["client_encoding"] = "UTF8"
	return Postgres{config}, nil
}

// As returns the same database for a node, whose name the triggers give as the origin of its writes.
func (p Postgres) As(node cluster.Node) Postgres {
	config := p.Config()
	config.RuntimeParams["application_name"] = string(node)
	return Postgres{config}
}

// Config returns a copy of the settings for a connection.
func (p Postgres) Config() *pgx.ConnConfig { return p.config.Copy() }

func (p Postgres) String() string {
	return fmt.Sprintf("the database %q at %s", p.config.Database, net.JoinHostPort(p.config.Host, strconv.Itoa(int(p.config.Port))))
}
