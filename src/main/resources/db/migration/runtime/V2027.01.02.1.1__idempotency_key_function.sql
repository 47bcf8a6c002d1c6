-- A plan that was made while the table was empty and vacuumed would go on scanning it as it fills.
CREATE OR REPLACE FUNCTION idempotency_key(key_id uuid, OUT status integer, OUT body text, OUT location text, OUT fingerprint uuid)
    LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
BEGIN
    SELECT k.status, k.body, k.location, k.fingerprint INTO status, body, location, fingerprint
    FROM idempotency_keys k WHERE k.id = key_id;
END $$;
