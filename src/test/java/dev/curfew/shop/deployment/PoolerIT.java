package dev.curfew.shop.deployment;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.shop.operations.Customer;
import dev.curfew.testing.PgBouncer;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PoolerIT {
    static final String EACH_PROGRAM = "dev.curfew.testing.PgBouncer#programs";
    private static final String LOANS = "curfew_db_queue_wait_seconds_count";

    private final TestDatabase database = Postgres.sharedDatabase();

    @ParameterizedTest
    @MethodSource(EACH_PROGRAM)
    void inSessionModeWorkStops(String program) {
        try (var pooler = PgBouncer.before(database, program, "session", 4);
                var shop = Checks.shopOn(pooler.database()).start()) {
            Checks.sellsAndCancels(shop, database);
            Checks.freezes(shop, database);
        }
    }

    @ParameterizedTest
    @MethodSource(EACH_PROGRAM)
    void inTransactionModeWorkStopsAWaiterNeverRunsAndNoTimeoutIsLeft(String program) {
        try (var pooler = PgBouncer.before(database, program, "transaction", 4);
                var shop = Checks.shopOn(pooler.database())
                        .set("quarkus.datasource.reactive.max-size", 20)
                        .start()) {
            Checks.sellsAndCancels(shop, database);
            Customer customer = Checks.sells(shop);

            // Unlike a row, a sequence remembers a statement that was rolled back.
            database.execute("CREATE SEQUENCE ran; ALTER TABLE orders ADD COLUMN ran bigint DEFAULT nextval('ran')");
            long ran = database.number("SELECT last_value FROM ran");
            double loans = shop.metric(LOANS, "create-order");
            List<TestDatabase.Hold> everyServerConnection = Stream.generate(
                            () -> pooler.database().hold("SELECT"))
                    .limit(4)
                    .toList();
            try (Wire caller = customer.order().header("X-Request-Id", "waiter").open()) {
                eventually().until(() -> shop.metric(LOANS, "create-order") > loans && pooler.waiting() > 0);
            }
            eventually().until(() -> shop.log().contains("\"waiter\""));
            everyServerConnection.forEach(TestDatabase.Hold::close);
            eventually().until(() -> shop.metric("curfew_db_connections", "state=\"idle\"") == 20);
            assertThat(database.number("SELECT last_value FROM ran")).isEqualTo(ran);

            assertThat(pooler.timeoutsOnServerConnections(4)).containsOnly("0");
            Checks.freezes(shop, database);
        }
    }

    @Test
    void aMigrationOutsideATransactionAsksForADirectUrl() {
        try (var pooler = PgBouncer.before(database, "transaction", 4);
                var shop = Checks.shopOn(pooler.database())
                        .app(Parts.release("CREATE INDEX CONCURRENTLY IF NOT EXISTS by_name ON items (name)"))) {
            assertThat(shop.failedStart()).contains("V2099.01.01.1__next.sql", "curfew.db.migration-url");
            Checks.sells(shop.set("curfew.db.migration-url", database.url()).start());
            assertThat(database.column("SELECT to_regclass('by_name')")).containsExactly("by_name");
        }
    }

    @Test
    void aSchemaThatThePoolerDropsStopsTheStart() {
        try (var pooler = PgBouncer.before(
                        database,
                        PgBouncer.programs().get(0),
                        "transaction",
                        4,
                        "ignore_startup_parameters = extra_float_digits, search_path");
                var shop = Service.on(pooler.database())) {
            assertThat(shop.set(Checks.URL, pooler.database().url() + "?currentSchema=app")
                            .failedStart())
                    .contains("search_path");
        }
    }
}
