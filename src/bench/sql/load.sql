-- The tables of src/extension/samples/load.
CREATE TABLE one_row AS SELECT 1 AS id;
CREATE TABLE checkouts (id int NOT NULL, step text NOT NULL);
CREATE TABLE job_runs (job text NOT NULL, at timestamptz NOT NULL DEFAULT clock_timestamp());
CREATE TABLE items (id int PRIMARY KEY, name text NOT NULL, description text NOT NULL, price_cents bigint NOT NULL);

INSERT INTO items SELECT n, 'Steel kettle no. ' || n, 'Made to last for years', 100 + n % 900 FROM generate_series(0, 1019) n;
ANALYZE one_row, items;
