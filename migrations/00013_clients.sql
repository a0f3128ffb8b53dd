-- +goose Up

-- What a person allowed an MCP client, until the client fetches it. A spent code stays until it expires, so that its reuse shows.
CREATE TABLE client_codes (
    hash       BYTEA PRIMARY KEY,
    user_id    TEXT NOT NULL,
    terms      TEXT NOT NULL,
    spent      BOOLEAN NOT NULL,
    expires_at BIGINT NOT NULL
);

-- The values by which a client uses its token.
CREATE TABLE client_grants (
    token_id            TEXT PRIMARY KEY REFERENCES tokens (id) ON DELETE CASCADE,
    user_id             TEXT NOT NULL,
    client_id           TEXT NOT NULL,
    resource            TEXT NOT NULL,
    code_hash           BYTEA NOT NULL UNIQUE,
    family_hash         BYTEA NOT NULL UNIQUE,
    salt                TEXT NOT NULL,
    refresh_hash        BYTEA NOT NULL,
    access_hash         BYTEA NOT NULL,
    issued_at           BIGINT NOT NULL,
    earlier_access_hash BYTEA NOT NULL,
    earlier_issued_at   BIGINT NOT NULL
);
