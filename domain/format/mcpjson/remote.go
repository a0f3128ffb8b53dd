package mcpjson

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

const (
	// SignInKey is the key of a remote server's OAuth credential.
	SignInKey = "sign-in"
	// valueMark stands for a value while a URL is parsed. A host name cannot hold it.
	valueMark = "~value~"
)

var headerGrammar = jsondoc.NewGrammar("[A-Za-z0-9!#$%&'*+.^_`|~-]+", 256, "a header's name")

func (r *reader) remote(s *plugin.Server, entry *jsondoc.Value) {
	s.Transport, s.Named = cmp.Or(s.Transport, plugin.TransportDetect), !r.published
	field := entry.Get("url").Required()
	s.URL, s.Headers = r.template(field), r.templates(entry.Get("headers"), headerGrammar)
	address := fixedPart(s.URL)
	if address == nil {
		field.Failf("must be an http or https URL whose host and port are written out")
		return
	}
	host := plugin.HostPattern(strings.ToLower(address.Hostname()))
	r.m.Hosts = []plugin.HostPattern{host}
	if address.Scheme == "http" && !plugin.IsLoopback(string(host)) {
		// A destination of its own, so that a value given for HTTPS does not follow an update into the clear.
		r.requireInputs(plugin.Input{Host: "http://" + host})
		r.m.Unavailable = append(r.m.Unavailable, plugin.Unavailable{Name: "encryption", Reason: "The URL is plain HTTP: " +
			"anyone on the way can read its headers and calls, and signing in is not offered."})
		return
	}
	r.requireInputs(plugin.Input{Host: host})
	for name := range s.Headers {
		if strings.EqualFold(name, "Authorization") {
			return
		}
	}
	if slices.Contains(r.used, SignInKey) {
		entry.Failf("must not use the input id %q, which names its sign-in", SignInKey)
	}
	s.SignIn = SignInKey
	r.require(plugin.RequireOAuth, plugin.Credential{
		Key: SignInKey, Kind: plugin.CredentialOAuth, Label: r.m.Name + " account",
		Inject: &plugin.Injection{Header: "Authorization", Format: "Bearer {value}", Hosts: r.m.Hosts},
		OAuth: &plugin.OAuth{
			Resource: address.String(), PKCE: true, ScopeDelimiter: " ",
			ClientID: entry.Get("oauth").Optional().Get("clientId").Optional().Text(maxLabelChars),
		},
	})
}

// fixedPart returns as much of a URL as no value can change, or nil if that does not include the host.
func fixedPart(t plugin.Template) *url.URL {
	var marked strings.Builder
	for _, part := range t {
		if part.From == plugin.FromText {
			marked.WriteString(part.Text)
		} else {
			marked.WriteString(valueMark)
		}
	}
	u, err := url.Parse(marked.String())
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.Contains(u.Host+u.User.String(), valueMark) {
		return nil
	}
	u.User, u.Fragment = nil, ""
	if before, _, varies := strings.Cut(u.Path, valueMark); varies {
		u.Path, u.RawPath, u.RawQuery = before[:max(0, strings.LastIndex(before, "/"))], "", ""
	}
	if strings.Contains(u.RawQuery, valueMark) {
		u.RawQuery = ""
	}
	return u
}
