-- +goose Up

-- The values that occur in each block of 16,384 audit ids, so that a query walks only the blocks that can match.
-- An index of the rows themselves would cost every call a write for each field. An hour is counted from 1970.
CREATE TABLE audit_blocks (
    user_id TEXT NOT NULL,
    field   TEXT NOT NULL,
    value   TEXT NOT NULL,
    block   BIGINT NOT NULL,
    PRIMARY KEY (user_id, field, value, block)
) WITHOUT ROWID;

INSERT OR IGNORE INTO audit_blocks
SELECT DISTINCT user_id, 'hour', at / 3600000000, id / 16384 FROM audit
UNION ALL SELECT DISTINCT user_id, 'actor', actor, id / 16384 FROM audit
UNION ALL SELECT DISTINCT user_id, 'action', action, id / 16384 FROM audit
UNION ALL SELECT DISTINCT user_id, 'plugin_id', plugin_id, id / 16384 FROM audit
UNION ALL SELECT DISTINCT user_id, 'outcome', outcome, id / 16384 FROM audit;
