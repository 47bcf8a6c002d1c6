CREATE TABLE accounts (
    id            text COLLATE "C" PRIMARY KEY,
    balance_cents bigint NOT NULL CHECK (balance_cents >= 0)
) WITH (fillfactor = 70);

-- A row is never changed or deleted: a reference has one result for ever.
-- A voided reference has no account and no amount, and a declined one may name an account that does not exist.
CREATE TABLE charges (
    created_at   timestamptz NOT NULL DEFAULT now(),
    amount_cents bigint,
    reference    text COLLATE "C" PRIMARY KEY,
    account_id   text COLLATE "C",
    status       text NOT NULL
);
