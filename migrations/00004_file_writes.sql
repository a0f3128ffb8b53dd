-- +goose Up

-- The files that a plugin last wrote, which it may delete without asking.
CREATE TABLE file_writes (
    id           INTEGER PRIMARY KEY,
    installation TEXT NOT NULL REFERENCES plugins (installation) ON DELETE CASCADE,
    user_id      TEXT NOT NULL,
    path         TEXT NOT NULL,
    modified     BIGINT NOT NULL,
    UNIQUE (installation, user_id, path)
);
