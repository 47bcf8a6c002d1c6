-- Reading one of these rows takes its price in milliseconds, with no change to any service.
-- "hang" sorts before every other id, so each search meets it first.
INSERT INTO items (id, name, price_cents, stock)
VALUES ('slow-40', 'Slow', 40, 1), ('slow-200', 'Slow', 200, 1), ('hang', 'Slow', 10000, 1)
ON CONFLICT DO NOTHING;

CREATE OR REPLACE FUNCTION pause(millis bigint) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_sleep(millis / 1000.0);
    RETURN true;
END $$;

DROP POLICY IF EXISTS slow ON items;
CREATE POLICY slow ON items USING (name <> 'Slow' OR pause(price_cents));
ALTER TABLE items ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
