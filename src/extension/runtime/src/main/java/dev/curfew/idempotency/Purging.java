package dev.curfew.idempotency;

import dev.curfew.deadline.Jobs;
import dev.curfew.postgres.Database;
import io.quarkus.runtime.StartupEvent;
import io.vertx.sqlclient.Tuple;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;

/** Deletes finished keys after their retention time. Replicas skip each other's batches. */
@Singleton
final class Purging {
    private static final int BATCH = 1000;
    private static final String PURGE = """
            DELETE FROM idempotency_keys WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM idempotency_keys WHERE completed_at < now() - $1::bigint * interval '1 ms'
                ORDER BY completed_at LIMIT %d FOR UPDATE SKIP LOCKED))""".formatted(BATCH);

    void start(@Observes StartupEvent start, Jobs jobs, Database db, IdempotencySettings settings) {
        long retentionMs = settings.retention().toMillis();
        jobs.inBatches(
                Duration.ofSeconds(1),
                "purge-keys",
                () -> db.execute(PURGE, Tuple.of(retentionMs)).map(deleted -> deleted == BATCH));
    }
}
