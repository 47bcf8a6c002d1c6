package dev.curfew.shop.deployment;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.shop.operations.Customer;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VersionsIT {
    @ParameterizedTest
    @ValueSource(ints = {14, 18})
    void theOldestAndTheNewestServerMigrateSellSearchAndStopWork(int version) {
        try (var server = Parts.postgres(version)) {
            TestDatabase database = server.newDatabase();
            assertThat(database.number("SHOW server_version_num") / 10_000).isEqualTo(version);
            try (var shop = Checks.shopOn(database)
                    .app(Parts.release("CREATE INDEX CONCURRENTLY IF NOT EXISTS by_name ON items (name)"))
                    .start()) {
                Checks.sellsAndCancels(shop, database);
                assertThat(Checks.sells(shop)
                                .orders()
                                .get("/items?q=LAM")
                                .send()
                                .body())
                        .contains("Lamp");
                readsKeysByIndexThoughTheirTableWasEmptyAndVacuumed(shop, database);
                Checks.freezes(shop, database);
            }
        }
    }

    /** An order reads a key three times, and a plan is kept from its sixth use on. */
    private static void readsKeysByIndexThoughTheirTableWasEmptyAndVacuumed(Service shop, TestDatabase database) {
        Customer customer = Checks.sells(shop);
        database.execute("TRUNCATE idempotency_keys");
        database.execute("VACUUM ANALYZE idempotency_keys");
        String scans = "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = 'idempotency_keys_pkey'";
        long before = database.number(scans);
        for (int order = 0; order < 40; order++) {
            customer.order().send().expect(201);
        }
        eventually().until(() -> database.number(scans) >= before + 3 * 40);
    }
}
