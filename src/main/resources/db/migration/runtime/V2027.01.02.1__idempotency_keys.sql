-- id is a hash of caller, operation and key, so the key itself is never stored.
-- While status is null the work is unfinished, and body holds what a retry needs to carry it on.
CREATE TABLE idempotency_keys (
    id           uuid PRIMARY KEY,
    fingerprint  uuid NOT NULL,
    completed_at timestamptz,
    status       integer,
    body         text NOT NULL,
    location     text
);

CREATE INDEX idempotency_keys_completed ON idempotency_keys (completed_at) WHERE completed_at IS NOT NULL;
