-- The statement that Curfew sends for charge. Keep it in step with ChargeResource and Effect.
\set account random(0, 999)
\set key random(0, 9000000000000000000)
WITH stored AS MATERIALIZED (
    SELECT status, body, location, fingerprint FROM idempotency_keys, string_to_table('one', ',')
    WHERE id = ANY (ARRAY[md5(:key)::uuid]) ORDER BY id
), debit AS (
    UPDATE accounts SET balance_cents = balance_cents - 100
    WHERE id = CASE WHEN NOT EXISTS (SELECT FROM stored) THEN 'customer-' || :account END AND balance_cents >= 100 RETURNING 1
), charge AS (
    INSERT INTO charges (reference, account_id, amount_cents, status)
    SELECT md5(:key), 'customer-' || :account, 100, 'captured' FROM debit RETURNING 1
), answer (status, body, location) AS NOT MATERIALIZED (
    SELECT 201, '{"reference":"0123456789abcdef0123456789abcdef","accountId":"customer-123","amountCents":100,"status":"captured"}', NULL
    FROM charge
)
INSERT INTO idempotency_keys (id, fingerprint, completed_at, status, body, location)
SELECT md5(:key)::uuid, md5(:key)::uuid, CASE WHEN status IS NOT NULL THEN now() END,
    CASE WHEN answered IS NULL OR status >= 499 OR status = ANY (ARRAY[400, 401, 403, 408, 425, 429])
        THEN concat('unstored-', status, '-', encode(convert_to(body, 'UTF8'), 'hex'))::integer ELSE status END,
    body, location
FROM (SELECT) AS always LEFT JOIN (SELECT *, true AS answered FROM answer) AS given ON true
RETURNING status, body, location, NULL::uuid;
