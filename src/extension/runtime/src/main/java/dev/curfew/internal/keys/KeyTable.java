package dev.curfew.internal.keys;

import dev.curfew.deadline.Jobs;
import dev.curfew.internal.config.IdempotencyConfig;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;

/** Makes the table of keys unless a migration has, and deletes finished keys after their retention time. */
@Singleton
public final class KeyTable {
    /** Of its observer of the start: after migrations that run then, and before the application's other observers. */
    public static final int PRIORITY = 1000;

    private static final int BATCH = 1000;

    /** Not a migration, since the application's own tool would then have to order it among its own. */
    private static final String CREATE = """
            DO $$ BEGIN
                IF to_regclass('idempotency_keys') IS NULL THEN
                    PERFORM pg_advisory_xact_lock(hashtext('idempotency_keys'));
                    CREATE TABLE IF NOT EXISTS idempotency_keys (
                        id uuid PRIMARY KEY, fingerprint uuid NOT NULL, completed_at timestamptz, status integer, body text NOT NULL, location text);
                    CREATE INDEX IF NOT EXISTS idempotency_keys_completed ON idempotency_keys (completed_at) WHERE completed_at IS NOT NULL;
                END IF;
            END $$""";

    /** Replicas skip each other's batches. */
    private static final String PURGE = """
            DELETE FROM idempotency_keys WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM idempotency_keys WHERE completed_at < now() - CAST(?1 AS text)::bigint * interval '1 ms'
                ORDER BY completed_at LIMIT %s FOR UPDATE SKIP LOCKED)) RETURNING 'deleted'""".formatted(BATCH);

    /**
     * Reads one key. A plain {@code id = $1} that was planned while the table was empty and vacuumed
     * would go on scanning it as it fills. So the row is joined to a function's one row, which the planner takes for 1,000,
     * and only the index spares it their sort. Without the array, it would see no need to sort.
     */
    public static String read(String columns, String id) {
        return """
                SELECT %s FROM idempotency_keys, string_to_table('one', ',')
                WHERE id = ANY (ARRAY[%s]) ORDER BY id""".formatted(columns, id);
    }

    static String read(int parameter) {
        return read("status, body, location, fingerprint", "$" + parameter + "::uuid");
    }

    void start(
            @Observes @Priority(PRIORITY) StartupEvent start, Jobs jobs, KeyClient client, IdempotencyConfig settings) {
        client.define(CREATE);
        String retentionMs = Long.toString(settings.retention().toMillis());
        jobs.inBatches(
                Duration.ofSeconds(1),
                "purge-keys",
                () -> client.rows(PURGE, retentionMs).map(deleted -> deleted.size() == BATCH));
    }
}
