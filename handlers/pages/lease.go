package pages

import (
	"context"
	"crypto/rand"
	"net/url"
	"sync"
	"time"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

const (
	// capabilityParam carries the capability in a page's address. The injected script knows it too.
	capabilityParam = "plughost-capability"
	// leaseTerm is how long a capability outlives the console's last renewal.
	leaseTerm = 10 * time.Minute
	// maxLeases is far above the plugins that a host's consoles open within one term.
	maxLeases = 1024
)

// terms say what a capability is for.
type terms struct {
	token        *permission.Token
	pluginID     string
	installation string
	origin       url.URL
	// console is the one origin that may frame the pages.
	console string
	wanted  Wanted
	// workspace is the real path of the wanted one.
	workspace string
}

// lease is a capability for one plugin's origin. It lives only in memory.
type lease struct {
	terms
	capability string
	life       context.Context
	end        context.CancelFunc
	expiry     *time.Timer
}

type leases struct {
	mu   sync.Mutex
	live map[string]*lease // by capability
}

// grant starts a lease, or extends the one with these terms, so that an open page keeps its address.
func (ls *leases) grant(t terms) (*lease, error) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	for _, l := range ls.live {
		if l.terms == t && l.expiry.Stop() {
			l.expiry.Reset(leaseTerm)
			return l, nil
		}
	}
	if len(ls.live) >= maxLeases {
		return nil, plugin.Errorf(plugin.CodeRateLimited, "%d plugin pages are open already.", maxLeases)
	}
	l := &lease{terms: t, capability: rand.Text()}
	l.life, l.end = context.WithCancel(context.Background())
	l.expiry = time.AfterFunc(leaseTerm, func() { ls.endIf(func(other *lease) bool { return other == l }) })
	if ls.live == nil {
		ls.live = map[string]*lease{}
	}
	ls.live[l.capability] = l
	return l, nil
}

// find returns nil for a capability that is unknown or has ended.
func (ls *leases) find(capability string) *lease {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	return ls.live[capability]
}

func (ls *leases) endIf(over func(*lease) bool) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	for capability, l := range ls.live {
		if over(l) {
			l.expiry.Stop()
			l.end()
			delete(ls.live, capability)
		}
	}
}

// address returns the URL of a path on the lease's origin, with the capability added to its query.
func (l *lease) address(path, query string) string {
	u := l.origin
	if query != "" {
		query += "&"
	}
	u.Path, u.RawQuery = path, query+capabilityParam+"="+l.capability
	return u.String()
}
