package consent

import (
	"net/url"
	"slices"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"plughost/domain/plugin"
)

const maxRedirectURI = 1024

// browserSchemes are those that a browser acts on itself, or that lead on to any address. No app can own one.
var browserSchemes = []string{
	"about", "blob", "chrome", "data", "file", "filesystem", "ftp", "intent", "jar", "javascript", "mailto", "vbscript", "view-source", "ws", "wss",
}

// Receiver is the kind of place that a redirect leads to.
type Receiver string

// The receivers.
const (
	// Loopback is any program on the browser's computer.
	Loopback Receiver = "loopback"
	// App is whichever program has claimed the URI's scheme.
	App  Receiver = "app"
	Site Receiver = "site"
)

// Redirect is an address that a code may be sent to.
type Redirect struct {
	URI      string
	Receiver Receiver
	// Place is the host, or an app's scheme.
	Place string

	// anyPort is the URI without the port of a loopback address, which a native app cannot know beforehand (RFC 8252).
	anyPort string
}

// ParseRedirect admits only what a browser reads in the same way, so that the place shown is the place reached.
func ParseRedirect(uri string) (Redirect, error) {
	refuse := func(why string) (Redirect, error) {
		return Redirect{}, plugin.Errorf(plugin.CodeInvalidRequest, "The redirect URI %.200q %s.", uri, why)
	}
	u, err := url.Parse(uri)
	switch {
	case len(uri) > maxRedirectURI:
		return refuse("is longer than 1,024 bytes")
	case err != nil || u.Scheme == "" || !isPlain(uri) || !isPlain(u.Host):
		return refuse("is not an absolute URI in ASCII")
	case u.User != nil || strings.Contains(uri, "#"):
		return refuse("has a user name or a fragment")
	case slices.Contains(browserSchemes, u.Scheme):
		return refuse("has a scheme that no app can own")
	case u.Scheme != "http" && u.Scheme != "https":
		return Redirect{URI: uri, Receiver: App, Place: u.Scheme, anyPort: uri}, nil
	case plugin.IsLoopback(u.Hostname()):
		anyPort := strings.Replace(uri, u.Host, strings.TrimSuffix(u.Host, ":"+u.Port()), 1)
		return Redirect{URI: uri, Receiver: Loopback, Place: u.Hostname(), anyPort: anyPort}, nil
	case u.Scheme == "https" && readsAlike(u):
		return Redirect{URI: uri, Receiver: Site, Place: strings.ToLower(strings.TrimSuffix(u.Host, ":")), anyPort: uri}, nil
	}
	return refuse("must be HTTPS, a loopback address, or of an app's own scheme")
}

// isPlain refuses what is invisible or can pass for another letter, and the backslash, which browsers read as a slash.
func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c <= ' ' || c > '~' || c == '\\' })
}

// readsAlike refuses a host such as 0x7f.1, which a browser takes for another.
func readsAlike(u *url.URL) bool {
	browsers, err := whatwg.Parse(u.String())
	return err == nil && strings.EqualFold(strings.Trim(browsers.Hostname(), "[]"), u.Hostname())
}

// Redirect returns the requested address if it is, letter for letter but for a loopback port, one of the client's.
func (c *Client) Redirect(uri string) (Redirect, error) {
	requested, err := ParseRedirect(uri)
	if err != nil {
		return Redirect{}, err
	}
	for _, own := range c.RedirectURIs {
		if registered, err := ParseRedirect(own); err == nil && registered.anyPort == requested.anyPort {
			return requested, nil
		}
	}
	return Redirect{}, plugin.Errorf(plugin.CodeInvalidRequest, "The redirect URI %.200q is not one of this client's.", uri)
}
