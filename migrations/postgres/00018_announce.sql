-- +goose Up

-- Tells the other nodes, when the transaction commits, what to read again. Its arguments are the subject, the column
-- that holds the user and the column that holds the key; '' stands for all. PostgreSQL sends equal payloads of one
-- transaction once. A node's connections have its name as their application_name.
-- +goose StatementBegin
CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    written JSONB;
BEGIN
    FOREACH written IN ARRAY array_remove(ARRAY[to_jsonb(OLD), to_jsonb(NEW)], NULL) LOOP
        PERFORM pg_notify('plughost_writes', json_build_object(
            'origin', current_setting('application_name'),
            'subject', TG_ARGV[0],
            -- A payload holds 8,000 bytes, and JSON may spend six on one.
            'user', CASE WHEN octet_length(written ->> TG_ARGV[1]) <= 600 THEN written ->> TG_ARGV[1] ELSE '' END,
            'key', CASE WHEN octet_length(written ->> TG_ARGV[2]) <= 600 THEN written ->> TG_ARGV[2] ELSE '' END
        )::TEXT);
    END LOOP;
    RETURN NULL;
END
$$;
-- +goose StatementEnd

CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON tokens FOR EACH ROW EXECUTE FUNCTION announce('tokens', 'user_id', 'id');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON sessions FOR EACH ROW EXECUTE FUNCTION announce('sessions', 'user_id', 'id');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON grants FOR EACH ROW EXECUTE FUNCTION announce('grants', 'user_id', '');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON allowed_origins FOR EACH ROW EXECUTE FUNCTION announce('allowed_origins', 'user_id', '');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON plugins FOR EACH ROW EXECUTE FUNCTION announce('plugins', '', '');
-- A state is deleted only with its plugin or its member, and its row is written along with each of its credentials.
CREATE TRIGGER announce AFTER INSERT OR UPDATE ON plugin_states FOR EACH ROW WHEN (NEW.reason = '') EXECUTE FUNCTION announce('state', 'user_id', 'installation');
CREATE TRIGGER announce_setup AFTER INSERT OR UPDATE ON plugin_states FOR EACH ROW WHEN (NEW.reason = 'setup') EXECUTE FUNCTION announce('state.setup', 'user_id', 'installation');
CREATE TRIGGER announce_settings AFTER INSERT OR UPDATE ON plugin_states FOR EACH ROW WHEN (NEW.reason = 'settings') EXECUTE FUNCTION announce('state.settings', 'user_id', 'installation');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON oauth_flows FOR EACH ROW EXECUTE FUNCTION announce('oauth_flows', 'user_id', '');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON provider_revisions FOR EACH ROW EXECUTE FUNCTION announce('providers', 'user_id', '');
CREATE TRIGGER announce AFTER INSERT OR UPDATE ON server_listings FOR EACH ROW EXECUTE FUNCTION announce('server_listings', 'user_id', '');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON recent_commands FOR EACH ROW EXECUTE FUNCTION announce('recent_commands', 'user_id', '');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON market_providers FOR EACH ROW EXECUTE FUNCTION announce('market', '', '');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON market_removed_defaults FOR EACH ROW EXECUTE FUNCTION announce('market', '', '');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON market_notes FOR EACH ROW EXECUTE FUNCTION announce('market', '', '');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON members FOR EACH ROW EXECUTE FUNCTION announce('members', 'id', '');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON client_grants FOR EACH ROW EXECUTE FUNCTION announce('client_grants', 'user_id', 'token_id');
CREATE TRIGGER announce AFTER INSERT ON plugin_uses FOR EACH ROW EXECUTE FUNCTION announce('plugin_uses', 'user_id', '');
