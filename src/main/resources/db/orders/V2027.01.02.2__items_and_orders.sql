CREATE EXTENSION IF NOT EXISTS pg_trgm;

-- Letter case is folded by ICU where the database has it, so that search does not depend on its locale.
-- Upper case, because lowering a Greek sigma depends on its place in the word.
DO $$ BEGIN
    EXECUTE 'CREATE FUNCTION fold_case(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN ' || CASE
        WHEN getdatabaseencoding() = 'UTF8' AND EXISTS (SELECT FROM pg_collation WHERE collname = 'und-x-icu')
        THEN 'upper(normalize($1) COLLATE "und-x-icu")'
        ELSE 'upper($1)' END;
END $$;

CREATE TABLE items (
    id          text COLLATE "C" PRIMARY KEY,
    name        text   NOT NULL,
    description text   NOT NULL DEFAULT '',
    price_cents bigint NOT NULL CHECK (price_cents > 0),
    stock       bigint NOT NULL CHECK (stock >= 0),
    -- No folded search term holds a small letter, so none matches across the 'x'.
    folded      text GENERATED ALWAYS AS (fold_case(name) || 'x' || fold_case(description)) STORED
) WITH (fillfactor = 90);

CREATE INDEX items_folded ON items USING gin (folded gin_trgm_ops);

-- A rare word wants the trigram index and a common one the primary key, so each search is planned anew.
CREATE FUNCTION search_items(pattern text, after_id text, most integer) RETURNS SETOF items
    LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    folded_pattern text := fold_case(pattern);
BEGIN
    RETURN QUERY SELECT * FROM items WHERE id > after_id AND folded LIKE folded_pattern ORDER BY id LIMIT most;
END $$;

CREATE TABLE orders (
    id           uuid PRIMARY KEY,
    key_id       uuid        NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    -- Settlement takes an order once this is give-up-after in the past, and moves it forward to claim it.
    waiting_from timestamptz NOT NULL DEFAULT now(),
    total_cents  bigint      NOT NULL,
    qty          integer     NOT NULL,
    owner        text COLLATE "C" NOT NULL,
    item_id      text COLLATE "C" NOT NULL,
    status       text        NOT NULL CHECK (status IN ('pending', 'paid', 'declined', 'abandoned'))
);

CREATE INDEX orders_by_owner ON orders (owner, created_at, id);
CREATE INDEX orders_pending ON orders (waiting_from) WHERE status = 'pending';
