package storage

import (
	"context"

	"plughost/domain/contribution"
	"plughost/domain/plugin"
)

// Listings implements contribution.ListingRepository. Of equal listings only one is read, which the others share.
func (db *DB) Listings(ctx context.Context, user plugin.UserID) (listings []contribution.StoredListing, err error) {
	query, args := forUser(`
		SELECT user_id AS "user", installation, server_id AS serverid, plugins.id AS pluginid, l.digest, fingerprint,
			CASE WHEN fingerprint = '' OR row_number() OVER (PARTITION BY fingerprint) = 1 THEN listing END AS listing
		FROM server_listings l JOIN plugins USING (installation)`, user)
	err = db.reader.SelectContext(ctx, &listings, query, args...)
	read := map[string][]byte{}
	for _, l := range listings {
		if l.Listing != nil {
			read[l.Fingerprint] = l.Listing
		}
	}
	for i, l := range listings {
		if l.Listing == nil {
			listings[i].Listing = read[l.Fingerprint]
		}
	}
	return listings, err
}

// forUser narrows a query to one user's rows, unless the user is empty.
func forUser(query string, user plugin.UserID) (string, []any) {
	if user == "" {
		return query, nil
	}
	return query + ` WHERE user_id = ?`, []any{user}
}

// SaveListing implements contribution.ListingRepository. One whose plugin has just gone is dropped.
func (db *DB) SaveListing(ctx context.Context, l contribution.StoredListing) error {
	return db.exec(ctx, nil, `
		INSERT INTO server_listings (installation, user_id, server_id, digest, fingerprint, listing)
		SELECT installation, ?, ?, ?, ?, ? FROM plugins WHERE installation = ?
		ON CONFLICT (installation, user_id, server_id) DO UPDATE SET digest = excluded.digest, fingerprint = excluded.fingerprint, listing = excluded.listing`,
		l.User, l.ServerID, l.Digest, l.Fingerprint, string(l.Listing), l.Installation)
}
