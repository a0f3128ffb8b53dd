package consent

import (
	"cmp"
	"encoding/base64"
	"strings"
	"unicode"

	"plughost/domain/plugin"
)

const (
	registeredPrefix = "mcp_"
	// maxClientID keeps an authorization request within what proxies take of a URL.
	maxClientID = 2048
	maxName     = 60
)

// Client is an MCP client, by its own account. It has no secret: PKCE and its redirect URIs bind a code to it.
type Client struct {
	ID           string
	Name         string
	RedirectURIs []string
	// Host is where its metadata document is published. It is empty for a client that only registered.
	Host string
}

// Register stores nothing, so no stranger can fill a table or crowd a client out: the id spells out the name and the
// redirect URIs. It needs no signature, since anyone may register any of them.
func Register(name string, redirectURIs []string) (*Client, error) {
	if len(redirectURIs) == 0 {
		return nil, plugin.Errorf(plugin.CodeInvalidRequest, "A client needs at least one redirect URI.")
	}
	for _, uri := range redirectURIs {
		if _, err := ParseRedirect(uri); err != nil {
			return nil, err
		}
	}
	c := &Client{Name: plainName(name), RedirectURIs: redirectURIs}
	c.ID = registeredPrefix + base64.RawURLEncoding.EncodeToString([]byte(c.Name+"\n"+strings.Join(redirectURIs, "\n")))
	if len(c.ID) > maxClientID {
		return nil, plugin.Errorf(plugin.CodeInvalidRequest, "A client's name and redirect URIs may have 1,500 bytes in all.")
	}
	return c, nil
}

// registered returns the client to which Register gives that id.
func registered(id string) (*Client, error) {
	if text, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(id, registeredPrefix)); err == nil {
		lines := strings.Split(string(text), "\n")
		if c, err := Register(lines[0], lines[1:]); err == nil && c.ID == id {
			return c, nil
		}
	}
	return nil, plugin.Errorf(plugin.CodeInvalidRequest, "The client_id is neither from this host's registration nor the HTTPS URL of a metadata document.")
}

// plainName makes one short line of a name, without what could hide or reorder the text around it.
func plainName(name string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(name, " "), func(c rune) bool { return c == ' ' || !unicode.IsPrint(c) })
	letters := []rune(strings.Join(words, " "))
	return cmp.Or(strings.TrimSpace(string(letters[:min(len(letters), maxName)])), "MCP client")
}
