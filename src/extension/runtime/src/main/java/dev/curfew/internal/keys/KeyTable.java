package dev.curfew.idempotency;

import dev.curfew.deadline.Jobs;
import dev.curfew.postgres.Database;
import io.quarkus.runtime.StartupEvent;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.Tuple;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;

/** Makes the table of keys unless a migration has, and deletes finished keys after their retention time. */
@Singleton
final class KeyTable {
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
                SELECT ctid FROM idempotency_keys WHERE completed_at < now() - $1::bigint * interval '1 ms'
                ORDER BY completed_at LIMIT %s FOR UPDATE SKIP LOCKED))""".formatted(BATCH);

    /**
     * Reads the key in this parameter. A plain {@code id = $1} that was planned while the table was empty and vacuumed
     * would go on scanning it as it fills. So the row is joined to a function's one row, which the planner takes for 1,000,
     * and only the index spares it their sort. Without the array, it would see no need to sort.
     */
    static String read(int parameter) {
        return """
                SELECT status, body, location, fingerprint FROM idempotency_keys, string_to_table('one', ',')
                WHERE id = ANY (ARRAY[$%s::uuid]) ORDER BY id""".formatted(parameter);
    }

    /** After migrations that run at start, and before the application's other observers. */
    void start(
            @Observes @Priority(1000) StartupEvent start,
            Jobs jobs,
            Database db,
            Pool pool,
            IdempotencySettings settings) {
        pool.query(CREATE).execute().toCompletionStage().toCompletableFuture().join();
        long retentionMs = settings.retention().toMillis();
        jobs.inBatches(
                Duration.ofSeconds(1),
                "purge-keys",
                () -> db.execute(PURGE, Tuple.of(retentionMs)).map(deleted -> deleted == BATCH));
    }
}
