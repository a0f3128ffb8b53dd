package pages

import (
	"context"
	"crypto/rand"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

const (
	// capabilityParam carries the capability in a page's address. The injected script knows it too.
	capabilityParam = "plughost-capability"
	// leaseTerm is how long a capability outlives the console's last renewal.
	leaseTerm = 10 * time.Minute
	// maxLeases is far above the plugins that one user's consoles open within one term.
	maxLeases = 1024
)

// terms say what a capability is for.
type terms struct {
	user         plugin.UserID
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
	// link is nil on a host of one node.
	link cluster.Link

	mu     sync.Mutex
	live   map[string]*lease // by capability
	ofUser map[plugin.UserID][]*lease
}

// renew extends the lease with these terms, so that an open page keeps its address. It returns the capability, or "".
func (ls *leases) renew(t terms) string {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	return ls.extend(t)
}

func (ls *leases) extend(t terms) string {
	for _, l := range ls.ofUser[t.user] {
		if l.terms == t && l.expiry.Stop() {
			l.expiry.Reset(leaseTerm)
			return l.capability
		}
	}
	return ""
}

// grant is renew that starts a lease if there is none.
func (ls *leases) grant(t terms) (string, error) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if capability := ls.extend(t); capability != "" {
		return capability, nil
	}
	if len(ls.ofUser[t.user]) >= maxLeases {
		return "", plugin.Errorf(plugin.CodeRateLimited, "%d plugin pages are open already.", maxLeases)
	}
	l := &lease{terms: t, capability: cluster.Sign(ls.link, rand.Text())}
	l.life, l.end = context.WithCancel(context.Background())
	l.expiry = time.AfterFunc(leaseTerm, func() { ls.endIf(t.user, func(other *lease) bool { return other == l }) })
	if ls.live == nil {
		ls.live, ls.ofUser = map[string]*lease{}, map[plugin.UserID][]*lease{}
	}
	ls.live[l.capability], ls.ofUser[t.user] = l, append(ls.ofUser[t.user], l)
	return l.capability, nil
}

// find returns nil for a capability that is unknown or has ended.
func (ls *leases) find(capability string) *lease {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	return ls.live[capability]
}

// endIf looks at one user's leases, or at everyone's for an empty user.
func (ls *leases) endIf(user plugin.UserID, over func(*lease) bool) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	users := []plugin.UserID{user}
	if user == "" {
		users = slices.Collect(maps.Keys(ls.ofUser))
	}
	for _, user := range users {
		kept := slices.DeleteFunc(ls.ofUser[user], func(l *lease) bool {
			if !over(l) {
				return false
			}
			l.expiry.Stop()
			l.end()
			delete(ls.live, l.capability)
			return true
		})
		if len(kept) == 0 {
			delete(ls.ofUser, user)
		} else {
			ls.ofUser[user] = kept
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
