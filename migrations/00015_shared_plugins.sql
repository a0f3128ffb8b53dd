-- +goose Up

-- Rises when the same package must be started afresh, on every node.
ALTER TABLE plugins ADD COLUMN generation BIGINT NOT NULL DEFAULT 0;

-- The SHA-256 of the listing, so that what a server tells everyone is read once.
ALTER TABLE server_listings ADD COLUMN fingerprint TEXT NOT NULL DEFAULT '';
CREATE INDEX server_listings_by_user ON server_listings (user_id);

-- The market is the host's, and no longer a user's.
CREATE TABLE market_sources (
    id    TEXT PRIMARY KEY,
    -- The host's revision when it was added, which orders the providers.
    added BIGINT NOT NULL,
    name  TEXT NOT NULL,
    kind  TEXT NOT NULL,
    url   TEXT NOT NULL,
    ref   TEXT NOT NULL
);
INSERT INTO market_sources SELECT id, added, name, kind, url, ref FROM market_providers WHERE user_id = 'local';
DROP TABLE market_providers;
ALTER TABLE market_sources RENAME TO market_providers;

CREATE TABLE market_removals (id TEXT PRIMARY KEY);
INSERT INTO market_removals SELECT id FROM market_removed_defaults WHERE user_id = 'local';
DROP TABLE market_removed_defaults;
ALTER TABLE market_removals RENAME TO market_removed_defaults;

CREATE TABLE market_standings (
    installation TEXT PRIMARY KEY REFERENCES plugins (installation) ON DELETE CASCADE,
    note         TEXT NOT NULL
);
INSERT INTO market_standings SELECT installation, note FROM market_notes WHERE user_id = 'local';
DROP TABLE market_notes;
ALTER TABLE market_standings RENAME TO market_notes;

-- The removed members whose files have yet to be erased.
CREATE TABLE file_erasures (owner TEXT PRIMARY KEY);
