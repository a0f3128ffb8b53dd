-- +goose Up
-- Times are microseconds since 1970.

CREATE TABLE host (
    id          INTEGER PRIMARY KEY CHECK (id = 1),
    -- Rises with every change that can alter an assessment.
    revision    BIGINT NOT NULL,
    -- A sealed constant that tells a wrong master key from the right one.
    vault_check BLOB
);
INSERT INTO host (id, revision) VALUES (1, 0);

CREATE TABLE tokens (
    id           TEXT PRIMARY KEY,
    user_id      TEXT NOT NULL,
    name         TEXT NOT NULL,
    role         TEXT NOT NULL,
    ceiling      TEXT NOT NULL,
    command_line BOOLEAN NOT NULL,
    hash         BLOB NOT NULL UNIQUE,
    created_at   BIGINT NOT NULL
);

CREATE TABLE sessions (
    id          TEXT PRIMARY KEY,
    token_id    TEXT NOT NULL REFERENCES tokens (id) ON DELETE CASCADE,
    user_id     TEXT NOT NULL,
    surface     TEXT NOT NULL,
    workdir     TEXT NOT NULL,
    mode        TEXT NOT NULL,
    prompting   TEXT NOT NULL,
    plan_locked BOOLEAN NOT NULL,
    created_at  BIGINT NOT NULL
);
CREATE INDEX sessions_by_token ON sessions (token_id);

CREATE TABLE plugins (
    installation TEXT PRIMARY KEY,
    id           TEXT NOT NULL UNIQUE,
    name         TEXT NOT NULL,
    version      TEXT NOT NULL,
    digest       TEXT NOT NULL,
    source       TEXT NOT NULL,
    enabled      BOOLEAN NOT NULL,
    approval     TEXT NOT NULL,
    approved     TEXT NOT NULL,
    revoked      TEXT NOT NULL,
    sandbox      TEXT NOT NULL,
    dev_path     TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    installed_at BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL
);

CREATE TABLE plugin_states (
    installation TEXT NOT NULL REFERENCES plugins (installation) ON DELETE CASCADE,
    user_id      TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    kv           TEXT,
    PRIMARY KEY (installation, user_id)
);

CREATE TABLE credentials (
    installation TEXT NOT NULL REFERENCES plugins (installation) ON DELETE CASCADE,
    user_id      TEXT NOT NULL,
    key          TEXT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (installation, user_id, key)
);

CREATE TABLE oauth_flows (
    state_hash   TEXT PRIMARY KEY,
    installation TEXT NOT NULL REFERENCES plugins (installation) ON DELETE CASCADE,
    sealed       BLOB NOT NULL
);

CREATE TABLE grants (
    id           TEXT PRIMARY KEY,
    user_id      TEXT NOT NULL,
    -- NULL for a grant that concerns no one plugin.
    installation TEXT REFERENCES plugins (installation) ON DELETE CASCADE,
    kind         TEXT NOT NULL,
    subject      TEXT NOT NULL,
    fingerprint  TEXT NOT NULL,
    created_at   BIGINT NOT NULL
);

CREATE TABLE audit (
    id        INTEGER PRIMARY KEY,
    at        BIGINT NOT NULL,
    user_id   TEXT NOT NULL,
    actor     TEXT NOT NULL,
    action    TEXT NOT NULL,
    plugin_id TEXT NOT NULL,
    target    TEXT NOT NULL,
    outcome   TEXT NOT NULL,
    duration  BIGINT NOT NULL,
    wait      BIGINT NOT NULL
);
