-- The statement that Curfew sends for charge. Keep it in step with ChargeResource and Effect.
\set account random(0, 999)
\set key random(0, 9000000000000000000)
WITH stored AS MATERIALIZED (
    SELECT status, body, location, fingerprint FROM idempotency_keys, string_to_table('one', ',')
    WHERE id BETWEEN md5(:key)::uuid AND md5(:key)::uuid ORDER BY id LIMIT 1
), debit AS (
    UPDATE accounts SET balance_cents = balance_cents - 100
    WHERE id = 'customer-' || :account AND balance_cents >= 100 AND NOT EXISTS (SELECT FROM stored) RETURNING 1
), charge AS (
    INSERT INTO charges (reference, account_id, amount_cents, status)
    SELECT md5(:key), 'customer-' || :account, 100, coalesce((SELECT 'captured' FROM debit), 'declined')
    WHERE NOT EXISTS (SELECT FROM stored)
    RETURNING status
), answer (status, body, location) AS (
    SELECT CASE status WHEN 'captured' THEN 201 ELSE 402 END,
        CASE status WHEN 'captured'
            THEN '{"reference":"0123456789abcdef0123456789abcdef","accountId":"customer-123","amountCents":100,"status":"captured"}'
            ELSE 'insufficient-funds' END, NULL
    FROM charge
), new AS (
    INSERT INTO idempotency_keys (id, fingerprint, completed_at, status, body, location)
    SELECT md5(:key)::uuid, md5(:key)::uuid, CASE WHEN status IS NOT NULL THEN now() END,
        CASE WHEN status >= 499 OR status = ANY (ARRAY[400, 401, 403, 408, 425, 429])
            THEN concat('unstored-', status, '-', encode(convert_to(body, 'UTF8'), 'hex'))::integer ELSE status END,
        body, location
    FROM (SELECT WHERE NOT EXISTS (SELECT FROM stored)) AS always LEFT JOIN answer ON true
    RETURNING status, body, location, NULL::uuid
)
SELECT * FROM new UNION ALL SELECT * FROM stored;
