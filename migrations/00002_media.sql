-- +goose Up

CREATE TABLE media (
    user_id    TEXT NOT NULL,
    hash       TEXT NOT NULL,
    ext        TEXT NOT NULL,
    media_type TEXT NOT NULL,
    size       BIGINT NOT NULL,
    private    BOOLEAN NOT NULL,
    -- The installation that produced it first, or ''. Room is made at the cost of the source that holds the most.
    source     TEXT NOT NULL,
    stored_at  BIGINT NOT NULL,
    PRIMARY KEY (user_id, hash)
);
CREATE INDEX media_by_hash ON media (hash);
CREATE INDEX media_by_source ON media (user_id, source, stored_at, size);

CREATE TABLE media_readers (
    installation TEXT NOT NULL REFERENCES plugins (installation) ON DELETE CASCADE,
    user_id      TEXT NOT NULL,
    hash         TEXT NOT NULL,
    claim        INTEGER NOT NULL,
    caption      TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    PRIMARY KEY (installation, user_id, hash),
    FOREIGN KEY (user_id, hash) REFERENCES media (user_id, hash) ON DELETE CASCADE
);
CREATE INDEX media_readers_by_media ON media_readers (user_id, hash);
