package dev.curfew.shop.deployment;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.shop.operations.Customer;
import dev.curfew.testing.Load;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** {@code -Dbackup.seconds=25} holds the lock for longer. */
@Isolated("Its callers allow one second")
class RollingUpdateIT {
    private static final Duration BACKUP = Duration.ofSeconds(Long.getLong("backup.seconds", 3));

    @Test
    void aMigrationOfAMillionRowsBehindABackupFailsNoRequest() {
        TestDatabase database = Postgres.sharedDatabase();
        Path release = Parts.release(
                "ALTER TABLE orders ADD COLUMN note text",
                "CREATE INDEX CONCURRENTLY IF NOT EXISTS orders_by_item ON orders (item_id)",
                "ALTER TABLE orders ALTER COLUMN item_id TYPE text COLLATE \"C\"");
        try (var old = Service.on(database).set("curfew.deadline.p99", "1s").start();
                var killed = Service.on(database).app(release);
                var first = Service.on(database).app(release);
                var second = Service.on(database).app(release)) {
            database.execute("""
                    ALTER TABLE orders ALTER COLUMN item_id TYPE varchar(255) COLLATE "C";
                    INSERT INTO orders (id, key_id, total_cents, qty, owner, item_id, status)
                    SELECT id, id, 1, 1, 'earlier', 'item-' || n % 1000, 'paid'
                    FROM generate_series(1, 1000000) n, CAST(lpad(to_hex(n), 32, '0') AS uuid) id;
                    ANALYZE orders""");
            Customer customer = Checks.sells(old);
            Customer.insist(customer.orders().get("/orders"));
            var writes = new Load(1, () -> customer.order().timeoutMs(2500));
            var reads = new Load(1, () -> customer.orders().get("/orders").timeoutMs(2500));
            try (writes;
                    reads) {
                try (var backup = database.hold("LOCK orders IN ACCESS SHARE MODE")) {
                    awaitWaiting(killed.launch());
                    killed.close();
                    List.of(first, second).forEach(Service::launch);
                    List.of(first, second).forEach(RollingUpdateIT::awaitWaiting);
                    eventually()
                            .during(BACKUP)
                            .atMost(BACKUP.plusSeconds(20))
                            .until(() -> !first.isReady() && !second.isReady());
                }
                List.of(first, second).forEach(Service::awaitReady);
                writes.awaitMore(20, "201");
                reads.awaitMore(20, "200");
            }
            System.out.println("During the update: writes " + writes.results() + ", reads " + reads.results());
            assertThat(writes.results()).as(old.log()).containsOnlyKeys("201");
            assertThat(reads.results()).as(old.log()).containsOnlyKeys("200");
            assertThat(
                            database.column(
                                    "SELECT indisvalid FROM pg_index WHERE NOT indisvalid OR indexrelid = 'orders_by_item'::regclass"))
                    .containsExactly("true");
            assertThat(database.column("SELECT pg_typeof(item_id) || ' ' || pg_typeof(note) FROM orders LIMIT 1"))
                    .containsExactly("text text");
            assertThat(first.log() + second.log()).doesNotContain("\"level\":\"ERROR\"");
            Checks.sells(first);
        }
    }

    private static void awaitWaiting(Service replica) {
        replica.process().await(() -> replica.log().contains("The migration waits"));
    }
}
