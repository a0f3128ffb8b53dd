-- +goose Up

-- The plugins with services, or that are resident, which a member has used and which therefore run for them.
CREATE TABLE plugin_uses (
    installation TEXT NOT NULL REFERENCES plugins (installation) ON DELETE CASCADE,
    user_id      TEXT NOT NULL,
    PRIMARY KEY (user_id, installation)
);
