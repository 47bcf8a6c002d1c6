package dev.curfew.internal.idempotent;

import dev.curfew.internal.keys.KeyTable;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The statements of a try. Their parameters and columns are all text, so that every client can run them. */
final class AttemptSql {
    /**
     * Adds the columns of format 3, which earlier releases neither read nor need to write. It waits only briefly for its lock,
     * since their statements would queue behind it.
     */
    static final String UPGRADE = """
            DO $$ BEGIN
                FOR attempt IN 1..100 LOOP
                    EXIT WHEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = 'idempotency_keys'::regclass AND attname = 'due_at');
                    BEGIN
                        SET LOCAL lock_timeout = '200ms';
                        ALTER TABLE idempotency_keys ADD IF NOT EXISTS headers text, ADD IF NOT EXISTS step text,
                            ADD IF NOT EXISTS begun_at timestamptz, ADD IF NOT EXISTS due_at timestamptz,
                            ADD IF NOT EXISTS abandoned boolean NOT NULL DEFAULT false;
                        CREATE INDEX IF NOT EXISTS idempotency_keys_due ON idempotency_keys (due_at) WHERE due_at IS NOT NULL;
                        EXIT;
                    EXCEPTION
                        WHEN lock_not_available THEN
                            IF attempt = 100 THEN RAISE; END IF;
                            PERFORM pg_sleep(0.4);
                        WHEN insufficient_privilege THEN
                            RAISE 'This role may not add the columns that @Idempotent needs to idempotency_keys. Have its owner run the DDL in the manual.';
                    END;
                END LOOP;
            END $$""";

    private static final String ID = "CAST(CAST(?1 AS text) AS uuid)";
    private static final String FINGERPRINT = "CAST(CAST(?2 AS text) AS uuid)";

    /** Yields a {@link KeyRow}. */
    static final String READ = KeyTable.read(
            "CAST(fingerprint AS text) AS request, CAST(status AS text) AS code, body, location, headers, CAST(abandoned AS text) AS given_up",
            ID);

    /**
     * Yields the stored row; or a row of nulls, if the key is now this transaction's; or none, if another has it. It never
     * waits, or duplicates would fill the pool. The time is the one that the answer will have, so no index changes then.
     */
    static final String CLAIM = """
            WITH stored AS MATERIALIZED (%s), claimed AS (
                INSERT INTO idempotency_keys (id, fingerprint, completed_at, body) SELECT %s, %s, now(), ''
                WHERE CASE WHEN EXISTS (SELECT FROM stored) THEN false ELSE pg_try_advisory_xact_lock(hashtextextended(?1, 0)) END
                ON CONFLICT DO NOTHING RETURNING 1)
            SELECT * FROM stored UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL FROM claimed""".formatted(READ, ID, FINGERPRINT);

    /**
     * Stores an answer, or else the steps so far. It yields 'true' only if the key is as this try last saw it: with the steps
     * in ?7, and given up or not as in ?8. Of two tries, therefore, one commits. Unlike an UPDATE, it always uses the index.
     */
    static final String SAVE = """
            INSERT INTO idempotency_keys AS stored (id, fingerprint, status, body, location, headers, completed_at, step, begun_at, due_at)
            VALUES (%s, %s, CAST(CAST(?3 AS text) AS integer), ?4, ?5, ?6, CASE WHEN CAST(?3 AS text) IS NOT NULL THEN now() END,
                ?9, CASE WHEN CAST(?3 AS text) IS NULL THEN now() END, clock_timestamp() + CAST(CAST(?10 AS text) AS interval))
            ON CONFLICT (id) DO UPDATE SET status = excluded.status, body = excluded.body, location = excluded.location,
                headers = excluded.headers, completed_at = excluded.completed_at, step = excluded.step,
                begun_at = coalesce(stored.begun_at, excluded.begun_at), due_at = excluded.due_at
            WHERE stored.status IS NULL AND stored.body = ?7 AND CAST(stored.abandoned AS text) = ?8
            RETURNING CAST(CAST(?7 AS text) = '' OR NOT xmax = 0 AS text)""".formatted(ID, FINGERPRINT);

    /** Restarts the clock of an unfinished key, and yields its steps. It yields none while a try is in a transaction. */
    static final String RESUME = """
            UPDATE idempotency_keys SET due_at = now() + CAST(?2 AS interval)
            WHERE id = %s AND status IS NULL AND NOT abandoned AND pg_try_advisory_xact_lock(hashtextextended(?1, 0))
            RETURNING body""".formatted(ID);

    /**
     * Takes a due key, whose last step is in the list, from all of its tries. It is due again in case this replica fails, but is
     * left alone while its method is in a transaction, which under REPEATABLE READ could else not store its answer.
     */
    static final String GIVE_UP = """
            UPDATE idempotency_keys SET abandoned = true, due_at = now() + interval '3 s' WHERE id = (
                SELECT id FROM idempotency_keys WHERE due_at < now() AND step = ANY (string_to_array(?1, ','))
                    AND (NOT abandoned OR pg_try_advisory_xact_lock(hashtextextended(CAST(id AS text), 0)))
                ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
            RETURNING CAST(id AS text), CAST(fingerprint AS text), body""";

    /** For each last step of an unfinished key: the seconds since the oldest began, and whether any is due. */
    static final String UNFINISHED = """
            SELECT step, CAST(extract(epoch FROM now() - min(begun_at)) AS text), CAST(min(due_at) < now() AS text)
            FROM idempotency_keys WHERE due_at IS NOT NULL GROUP BY step""";

    private AttemptSql() {}

    /** Keeps {@link #RESUME} waiting until the transaction has ended. Tries that have both resumed do not wait for each other. */
    static String mark(UUID id) {
        return "SELECT WHERE pg_try_advisory_xact_lock_shared(hashtextextended('" + id + "', 0)) IS NULL";
    }

    static String interval(Duration time) {
        return time.toMillis() + " ms";
    }

    static boolean saved(List<@Nullable String[]> rows) {
        return !rows.isEmpty() && "true".equals(rows.get(0)[0]);
    }
}
