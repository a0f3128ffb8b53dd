-- +goose Up

CREATE TABLE recent_commands (
    user_id  TEXT NOT NULL,
    -- 0 is the command that ran last.
    position INTEGER NOT NULL,
    command  TEXT NOT NULL,
    PRIMARY KEY (user_id, position)
);

-- A row outlives its plugin, so that a name never comes to mean another plugin's tool.
CREATE TABLE tool_names (
    user_id   TEXT NOT NULL,
    name      TEXT NOT NULL,
    plugin_id TEXT NOT NULL,
    tool      TEXT NOT NULL,
    PRIMARY KEY (user_id, name)
);
