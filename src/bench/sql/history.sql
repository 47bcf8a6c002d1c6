-- Curfew alone: :rows paid orders, charges and keys. Workloads.orderId and Workloads.owner follow these formulas.
INSERT INTO orders (id, key_id, created_at, total_cents, qty, owner, item_id, status)
SELECT (lpad(to_hex(n * 2654435761 % 4294967296), 8, '0') || '-0000-4000-8000-000000000000')::uuid,
       md5(n::text)::uuid, now() - (:rows - n) * interval '10 ms', 100, 1,
       'customer-' || CASE WHEN n < :rows / 10 THEN 0 ELSE n % least(1000, :rows / 25) END, 'item-' || n, 'paid'
FROM generate_series(0::bigint, :rows - 1) n;

INSERT INTO charges (created_at, amount_cents, reference, account_id, status)
SELECT created_at, total_cents, id, owner, 'captured' FROM orders;

INSERT INTO idempotency_keys (id, fingerprint, completed_at, status, body, location)
SELECT key_id, id, created_at, 201, json_build_object('id', id, 'itemId', item_id, 'qty', qty, 'totalCents', total_cents,
                                                      'status', status, 'createdAt', created_at), '/orders/' || id
FROM orders;

INSERT INTO items (id, name, price_cents, stock) VALUES ('sold-out', 'Sold out', 100, 0);

VACUUM ANALYZE orders, charges, idempotency_keys;
