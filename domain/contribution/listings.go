package contribution

import (
	"context"
	"slices"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// listings holds what each server told each user. Most tell everyone the same, which is then kept once.
type listings struct {
	byUser map[plugin.UserID]map[serverKey]*remembered
	shared map[identity]*remembered
}

type serverKey struct{ installation, serverID string }

type identity struct {
	serverKey
	digest, fingerprint string
}

func (k ListingKey) server() serverKey { return serverKey{k.Installation, k.ServerID} }

func newListings() listings {
	return listings{map[plugin.UserID]map[serverKey]*remembered{}, map[identity]*remembered{}}
}

func (l listings) get(key ListingKey) *remembered { return l.byUser[key.User][key.server()] }

func (l listings) put(stored StoredListing) *remembered {
	id := stored.identity()
	l.drop(stored.User, id.serverKey)
	kept := l.shared[id]
	if kept == nil {
		kept = &remembered{identity: id, encoded: stored.Listing}
		l.shared[id] = kept
	}
	if l.byUser[stored.User] == nil {
		l.byUser[stored.User] = map[serverKey]*remembered{}
	}
	l.byUser[stored.User][kept.serverKey] = kept
	kept.holders++
	return kept
}

func (l listings) has(stored StoredListing) bool {
	kept := l.get(stored.ListingKey)
	return kept != nil && kept.identity == stored.identity()
}

func (s StoredListing) identity() identity {
	if s.Fingerprint == "" {
		s.Fingerprint = fingerprint(s.Listing)
	}
	return identity{s.server(), s.Digest, s.Fingerprint}
}

func (l listings) drop(user plugin.UserID, server serverKey) {
	kept := l.byUser[user][server]
	if kept == nil {
		return
	}
	if delete(l.byUser[user], server); len(l.byUser[user]) == 0 {
		delete(l.byUser, user)
	}
	if kept.holders--; kept.holders == 0 {
		delete(l.shared, kept.identity)
	}
}

func (l listings) forgetUser(user plugin.UserID) {
	for server := range l.byUser[user] {
		l.drop(user, server)
	}
}

// retain drops those of every other installation.
func (l listings) retain(installations []string) {
	slices.Sort(installations)
	for user, theirs := range l.byUser {
		for server := range theirs {
			if _, exists := slices.BinarySearch(installations, server.installation); !exists {
				l.drop(user, server)
			}
		}
	}
}

// dropAllBut leaves the user, or everyone for an empty user, only what is stored, and returns who lost any.
func (l listings) dropAllBut(user plugin.UserID, stored []StoredListing) (losers []plugin.UserID) {
	exists := map[ListingKey]bool{}
	for _, s := range stored {
		exists[s.ListingKey] = true
	}
	concerned := l.byUser
	if user != "" {
		concerned = map[plugin.UserID]map[serverKey]*remembered{user: l.byUser[user]}
	}
	for holder, theirs := range concerned {
		for server := range theirs {
			if !exists[ListingKey{holder, server.installation, server.serverID}] {
				l.drop(holder, server)
				losers = append(losers, holder)
			}
		}
	}
	return losers
}

// Join keeps the listings the same as on the other nodes.
func (r *Registry) Join(link cluster.Link) {
	link.Follow("server_listings", func(ctx context.Context, write cluster.Write) error { return r.readListings(ctx, write.User) })
}
