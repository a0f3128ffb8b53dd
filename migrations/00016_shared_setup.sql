-- +goose Up

-- Why the row was last written, so that other nodes announce the write as its own node did. Empty announces nothing.
ALTER TABLE plugin_states ADD COLUMN reason TEXT NOT NULL DEFAULT '';

ALTER TABLE oauth_flows ADD COLUMN user_id TEXT NOT NULL DEFAULT 'local';
