package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"plughost/domain/plugin"
)

const maxConnectionLabel = 64

// The faults of a connection, which a plugin's page tells apart.
var (
	ErrInvalidHost = plugin.Errorf(plugin.CodeInvalidRequest,
		"The host must be a name or address with an optional port, such as gitlab.example.com:8443. It is reached over HTTPS.")
	ErrInvalidLabel    = plugin.Errorf(plugin.CodeInvalidRequest, "The label must be one line of at most %d characters.", maxConnectionLabel)
	ErrConnectionLimit = plugin.Errorf(plugin.CodeConflict, "The plugin takes no more connections. Remove one first.")
)

// Connection is a host that the user named, with the token that only it receives.
type Connection struct {
	ID string `json:"id"`
	// Host has a port unless that is 443.
	Host    string `json:"host"`
	Label   string `json:"label,omitzero"`
	Token   string `json:"token"`
	Refused bool   `json:"refused,omitzero"`
}

// ConnectionsStatus is all that can be read back of one kind of connection.
type ConnectionsStatus struct {
	Key            string             `json:"key"`
	Label          string             `json:"label"`
	Hint           string             `json:"hint,omitzero"`
	MaxConnections int                `json:"maxConnections"`
	Connections    []ConnectionStatus `json:"connections"`
	// Shared marks connections that the team provides.
	Shared bool `json:"shared,omitzero"`
}

// ConnectionStatus describes a connection without its token.
type ConnectionStatus struct {
	ID        string  `json:"id"`
	Host      string  `json:"host"`
	Label     *string `json:"label"`
	IsDefault bool    `json:"isDefault"`
	Tail      *string `json:"tail"`
	Expired   bool    `json:"expired,omitzero"`
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (s Saved) describeConnection(c Connection) ConnectionStatus {
	if s.team {
		c.Token = ""
	}
	return ConnectionStatus{
		ID: c.ID, Host: c.Host, Label: orNull(c.Label), IsDefault: c.ID == s.DefaultConnection, Tail: orNull(tail(c.Token)), Expired: c.Refused,
	}
}

func (s Saved) connection(match func(Connection) bool) *Connection {
	if i := slices.IndexFunc(s.Connections, match); i >= 0 {
		return &s.Connections[i]
	}
	return nil
}

func (s Saved) connectionTo(host string) *Connection {
	return s.connection(func(c Connection) bool { return c.Host == host })
}

func (s Saved) connectionWithID(id string) *Connection {
	return s.connection(func(c Connection) bool { return c.ID == id })
}

// Authority returns a URL's host as connections spell it.
func Authority(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(u.Host), ":443") }

// CleanHost reads a host as people paste it, with or without https:// and a final slash.
func CleanHost(pasted string) (string, error) {
	text := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(trimInvisible(pasted)), "https://"), "/")
	u, err := url.Parse("https://" + text)
	if err != nil || u.Host != text || strings.HasSuffix(text, ":") {
		return "", ErrInvalidHost
	}
	name, port := u.Hostname(), uint64(443)
	if _, notAddress := netip.ParseAddr(name); notAddress != nil {
		if name, err = idna.New(idna.MapForLookup(), idna.VerifyDNSLength(true)).ToASCII(name); err != nil {
			return "", ErrInvalidHost
		}
	}
	if u.Port() != "" {
		if port, err = strconv.ParseUint(u.Port(), 10, 16); err != nil || port == 0 {
			return "", ErrInvalidHost
		}
	}
	return Authority(&url.URL{Host: net.JoinHostPort(name, strconv.FormatUint(port, 10))}), nil
}

// Connections describes each declared kind of connection.
func (s *Store) Connections(ctx context.Context, scope Scope) ([]ConnectionsStatus, error) {
	state, err := s.state(ctx, scope)
	if err != nil {
		return nil, err
	}
	var statuses []ConnectionsStatus
	for _, c := range scope.Plugin.Manifest.Credentials {
		if c.Kind != plugin.CredentialConnection {
			continue
		}
		saved := state.Credentials[c.Key]
		status := ConnectionsStatus{Key: c.Key, Label: c.Label, Hint: c.Hint, MaxConnections: c.MaxConnections, Shared: saved.team}
		for _, connection := range saved.Connections {
			status.Connections = append(status.Connections, saved.describeConnection(connection))
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

// CleanConnection checks and tidies the Host, Token and Label that a user gave.
func CleanConnection(given Connection) (clean Connection, err error) {
	if clean.Host, err = CleanHost(given.Host); err != nil {
		return clean, err
	}
	if clean.Label = strings.TrimSpace(given.Label); clean.Label != "" && (!isPlainText(clean.Label, maxConnectionLabel) || strings.Contains(clean.Label, "\n")) {
		return clean, ErrInvalidLabel
	}
	clean.Token, err = cleanPasted(given.Token, true)
	return clean, err
}

// SaveConnection adds a host with its token, or renews the one of that host. Only the owner's word may lead here.
func (s *Store) SaveConnection(ctx context.Context, scope Scope, key string, given Connection) (status ConnectionStatus, err error) {
	err = s.update(ctx, scope, plugin.CredentialConnection, key, "connection.save", func(c *plugin.Credential, saved *Saved) error {
		connection, err := CleanConnection(given)
		switch known := saved.connectionTo(connection.Host); {
		case err != nil:
			return err
		case known != nil:
			connection.ID, connection.Label = known.ID, cmp.Or(connection.Label, known.Label)
			*known = connection
		case len(saved.Connections) >= c.MaxConnections:
			return ErrConnectionLimit
		default:
			connection.ID = "con_" + strings.ToLower(rand.Text()[:12])
			saved.Connections = append(saved.Connections, connection)
		}
		if current := saved.connectionWithID(saved.DefaultConnection); current == nil || current.Refused {
			saved.DefaultConnection = connection.ID
		}
		status = saved.describeConnection(connection)
		return nil
	})
	return status, err
}

// SetDefaultConnection chooses the connection that the plugin uses unless it is told another.
func (s *Store) SetDefaultConnection(ctx context.Context, scope Scope, key, id string) error {
	return s.update(ctx, scope, plugin.CredentialConnection, key, "connection.default", func(_ *plugin.Credential, saved *Saved) error {
		if saved.connectionWithID(id) == nil {
			return plugin.Errorf(plugin.CodeNotFound, "There is no connection with that id.")
		}
		saved.DefaultConnection = id
		return nil
	})
}

// DeleteConnection forgets a connection, if there is one.
func (s *Store) DeleteConnection(ctx context.Context, scope Scope, key, id string) error {
	return s.update(ctx, scope, plugin.CredentialConnection, key, "connection.delete", func(_ *plugin.Credential, saved *Saved) error {
		if saved.connectionWithID(id) == nil {
			return errUnchanged
		}
		saved.Connections = slices.DeleteFunc(saved.Connections, func(c Connection) bool { return c.ID == id })
		if saved.DefaultConnection == id && len(saved.Connections) > 0 {
			saved.DefaultConnection = saved.Connections[0].ID
		}
		return nil
	})
}

// Connected reports whether the user has a connection to that host and port, and whether an administrator named it.
func (s *Store) Connected(ctx context.Context, scope Scope, authority string) (connected, byAdmin bool, err error) {
	state, err := s.state(ctx, scope)
	if err != nil {
		return false, false, err
	}
	for _, c := range scope.Plugin.Manifest.Credentials {
		if saved := state.Credentials[c.Key]; c.Kind == plugin.CredentialConnection && saved.connectionTo(authority) != nil {
			connected, byAdmin = true, byAdmin || saved.team || !state.member
		}
	}
	return connected, byAdmin, nil
}
