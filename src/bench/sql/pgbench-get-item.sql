-- The statement that Curfew sends for get-item.
\set n random(0, 99999)
SELECT id, name, description, price_cents, stock FROM items WHERE id = 'item-' || :n;
