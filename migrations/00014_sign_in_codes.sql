-- +goose Up
CREATE TABLE sign_in_codes (
    hash       BYTEA PRIMARY KEY,
    id         TEXT NOT NULL,
    user_id    TEXT NOT NULL,
    role       TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sign_in_codes_by_user ON sign_in_codes (user_id);

-- A node reads one user's again when another has changed them.
CREATE INDEX tokens_by_user ON tokens (user_id);
CREATE INDEX sessions_by_user ON sessions (user_id);
CREATE INDEX grants_by_user ON grants (user_id);
