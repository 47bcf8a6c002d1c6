CREATE TABLE note (id bigserial PRIMARY KEY, run text NOT NULL, name text NOT NULL);
CREATE TABLE shape (first int);
INSERT INTO shape VALUES (1);

CREATE FUNCTION timeout_ms() RETURNS text LANGUAGE sql
    AS $$ SELECT setting FROM pg_settings WHERE name = 'statement_timeout' $$;
CREATE FUNCTION idle_timeout_ms() RETURNS text LANGUAGE sql
    AS $$ SELECT setting FROM pg_settings WHERE name = 'idle_in_transaction_session_timeout' $$;

-- Returns when the test lets it.
CREATE FUNCTION held() RETURNS int LANGUAGE sql AS $$ SELECT 1 FROM pg_advisory_xact_lock_shared(1) $$;

CREATE FUNCTION enter_tenant() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    SET search_path = tenant, public;
    PERFORM pg_advisory_lock(2);
END $$;

CREATE FUNCTION leave_tenant() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RESET search_path;
    PERFORM pg_advisory_unlock_all();
END $$;

CREATE PROCEDURE write_and_commit(run text, name text) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO note (run, name) VALUES (run, name);
    COMMIT;
END $$;

-- A note named 'late' holds back the commit of its transaction, or the first phase of that.
CREATE FUNCTION hold_commit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM held();
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER late AFTER INSERT ON note INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.name = 'late') EXECUTE FUNCTION hold_commit();
