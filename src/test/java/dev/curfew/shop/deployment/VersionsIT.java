package dev.curfew.shop.deployment;

import static org.assertj.core.api.Assertions.assertThat;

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
                Checks.freezes(shop, database);
            }
        }
    }
}
