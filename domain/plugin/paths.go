package plugin

import (
	"regexp"
	"sync"
)

// folders matches all of an absolute path but its last name, and no part of a URL.
var folders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[\s="'(:,\[]|file://)(?:/[^\s/"':]+)+/`) })

// WithoutPaths cuts the server's paths in a text down to their last names, for a member to read.
func WithoutPaths(text string) string { return folders().ReplaceAllString(text, "${1}…/") }

// WithoutPaths returns the access as a member is shown it.
func (a Access) WithoutPaths() Access {
	each := func(texts []string) (cut []string) {
		for _, text := range texts {
			cut = append(cut, WithoutPaths(text))
		}
		return cut
	}
	servers, credentials := a.Servers, a.Credentials
	a.Servers, a.Credentials = nil, nil
	for _, s := range servers {
		s.Command, s.Unpinned, s.Variables, s.Fingerprints = each(s.Command), each(s.Unpinned), each(s.Variables), nil
		a.Servers = append(a.Servers, s)
	}
	for _, c := range credentials {
		c.Destination.Command = WithoutPaths(c.Destination.Command)
		a.Credentials = append(a.Credentials, c)
	}
	return a
}
