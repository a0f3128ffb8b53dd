-- +goose Up

-- Rises when the same package must be started afresh, on every node.
ALTER TABLE plugins ADD COLUMN generation BIGINT NOT NULL DEFAULT 0;

-- The SHA-256 of the listing, so that what a server tells everyone is read once.
ALTER TABLE server_listings ADD COLUMN fingerprint TEXT NOT NULL DEFAULT '';
CREATE INDEX server_listings_by_user ON server_listings (user_id);
