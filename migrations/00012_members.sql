-- +goose Up
CREATE TABLE members (
    -- The user_id of the other tables.
    id           TEXT PRIMARY KEY,
    -- invited, active or removed. A removed member's row stays: it keeps them out, and names them in the audit log.
    status       TEXT NOT NULL,
    -- An address that was invited, or that the provider has verified; otherwise ''.
    email        TEXT NOT NULL,
    name         TEXT NOT NULL,
    -- Both are '' until the first sign-in.
    issuer       TEXT NOT NULL,
    subject      TEXT NOT NULL,
    admin        BOOLEAN NOT NULL,
    -- False for one who is let in by a domain or a group, and only for as long as that holds.
    by_name      BOOLEAN NOT NULL,
    created_at   BIGINT NOT NULL,
    signed_in_at BIGINT NOT NULL
);
CREATE INDEX members_by_email ON members (email);
CREATE INDEX members_by_subject ON members (subject);

-- 0 for a token that lasts until it is revoked.
ALTER TABLE tokens ADD COLUMN expires_at BIGINT NOT NULL DEFAULT 0;
