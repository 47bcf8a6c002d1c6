-- The data that all three services get: :rows items and 1,000 accounts.
-- "steel" is in one item of eight, and "obsidian" in five items at any size.
SELECT 'TRUNCATE ' || string_agg(tablename, ', ') FROM pg_tables
WHERE tablename IN ('items', 'orders', 'accounts', 'charges', 'idempotency_keys') \gexec
SET gin_pending_list_limit = '1GB';

INSERT INTO items (id, name, description, price_cents, stock)
SELECT 'item-' || n,
       (ARRAY['Steel', 'Oak', 'Glass', 'Copper', 'Linen', 'Clay', 'Wool', 'Slate'])[n % 8 + 1] || ' '
           || (ARRAY['kettle', 'lamp', 'bench', 'basket', 'mirror', 'vase', 'shelf'])[n % 7 + 1] || ' no. ' || n,
       CASE WHEN n % (:rows / 5) = 99 THEN 'Inlaid with obsidian' ELSE 'Made to last for years' END,
       100 + n % 900, 1000000000
FROM generate_series(0, :rows - 1) n;

INSERT INTO accounts (id, balance_cents)
SELECT 'customer-' || n, 100000000000000 FROM generate_series(0, 999) n;

-- Not the empty tables: known to be empty, the peers would scan them from end to end as they fill.
VACUUM ANALYZE items, accounts;
