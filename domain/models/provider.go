package models

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// maxIDLength leaves an id short enough for a model to copy.
const maxIDLength = 64

// Provider is an OpenAI-compatible endpoint that the owner named.
type Provider struct {
	ID string
	// BaseURL has no slash at its end.
	BaseURL string
	// Key is empty for an endpoint that needs none.
	Key string
	// Refused is set from a 401 until the next save or the next request that succeeds.
	Refused bool
	Models  Names
}

// Names holds the model that a provider uses for each kind, or "" for a kind that it does not serve.
type Names struct {
	Text      string
	Image     string
	Embedding string
}

func (n Names) of(kind plugin.ModelKind) string {
	switch kind {
	case plugin.ModelText:
		return n.Text
	case plugin.ModelImage:
		return n.Image
	case plugin.ModelEmbedding:
		return n.Embedding
	default:
		return ""
	}
}

// Draft is a provider as the owner entered it.
type Draft struct {
	ID      string
	BaseURL string
	// Key is nil to keep the saved one, which a new BaseURL never inherits.
	Key    *string
	Models Names
}

// clean checks a draft. previous is the provider that it replaces, or the zero value.
func (d Draft) clean(previous Provider) (p Provider, err error) {
	if d.ID == "" || len(d.ID) > maxIDLength || d.ID[0] == '.' || strings.ContainsFunc(d.ID, notInID) {
		return p, invalid("A provider's id is 1 to %d letters, digits, dots, hyphens and underscores, and starts with no dot.", maxIDLength)
	}
	p.ID = d.ID
	if p.BaseURL, err = cleanBaseURL(d.BaseURL); err != nil {
		return p, err
	}
	p.Models = Names{strings.TrimSpace(d.Models.Text), strings.TrimSpace(d.Models.Image), strings.TrimSpace(d.Models.Embedding)}
	switch names := p.Models.Text + p.Models.Image + p.Models.Embedding; {
	case names == "":
		return p, invalid("models must name a model for at least one of text, image and embedding.")
	case strings.ContainsFunc(names, unicode.IsControl):
		return p, invalid("A model's name cannot hold a control character.")
	}
	switch {
	case d.Key == nil && p.BaseURL == previous.BaseURL:
		p.Key = previous.Key
	case d.Key != nil && *d.Key != "":
		p.Key, err = setup.CleanKey(*d.Key)
	}
	return p, err
}

func notInID(r rune) bool {
	return r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r))
}

// cleanBaseURL never repeats the URL in an error, since a key may have been pasted into it.
func cleanBaseURL(entered string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(entered))
	if err != nil || u.Hostname() == "" || (u.Scheme != "https" && u.Scheme != "http") {
		return "", invalid("baseUrl must be an https URL, such as https://api.openai.com/v1.")
	}
	if u.User != nil || strings.ContainsAny(entered, "?#") {
		return "", invalid("baseUrl cannot have a user name, a query or a fragment. The key goes in apiKey.")
	}
	u.Host = strings.ToLower(u.Host)
	if u.Scheme == "http" && !isPrivate(u.Hostname()) {
		return "", invalid("baseUrl must use https, unless it is on this machine or a private network.")
	}
	return strings.TrimRight(u.String(), "/"), nil
}

func (p Provider) isPrivate() bool {
	u, err := url.Parse(p.BaseURL)
	return err == nil && isPrivate(u.Hostname())
}

// isPrivate reports whether a host is a private address, or a name that public DNS cannot answer.
func isPrivate(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().IsLoopback() || address.Unmap().IsPrivate()
	}
	if !strings.Contains(host, ".") {
		// A container or a neighbour, unless it starts with a digit: resolvers read such a name as an address.
		return host[0] >= 'a' && host[0] <= 'z'
	}
	return slices.ContainsFunc([]string{".localhost", ".local", ".internal", ".home.arpa"}, func(zone string) bool {
		return strings.HasSuffix(host, zone)
	})
}

func invalid(format string, args ...any) error {
	return plugin.Errorf(plugin.CodeInvalidRequest, format, args...)
}
