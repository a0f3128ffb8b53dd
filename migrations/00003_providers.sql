-- +goose Up

CREATE TABLE providers (
    user_id         TEXT NOT NULL,
    id              TEXT NOT NULL,
    -- The host's revision when it was added, which orders a user's providers.
    added           BIGINT NOT NULL,
    base_url        TEXT NOT NULL,
    sealed_key      BLOB NOT NULL,
    refused         BOOLEAN NOT NULL,
    text_model      TEXT NOT NULL,
    image_model     TEXT NOT NULL,
    embedding_model TEXT NOT NULL,
    PRIMARY KEY (user_id, id)
);

-- Apart from the providers, so that deleting the last of them does not take the revision back.
CREATE TABLE provider_revisions (
    user_id  TEXT PRIMARY KEY,
    revision BIGINT NOT NULL
);
