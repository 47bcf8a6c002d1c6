package dev.curfew.shop.deployment;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.shop.operations.Customer;
import dev.curfew.testing.Child;
import dev.curfew.testing.Http;
import dev.curfew.testing.PgBouncer;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.RoundTrips;
import dev.curfew.testing.Service;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Tokens;
import dev.curfew.testing.Wire;
import java.util.List;
import java.util.function.Supplier;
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
    void inTransactionModeWorkStopsAWaiterNeverCommitsAndNoTimeoutIsLeft(String program) {
        try (var pooler = PgBouncer.before(database, program, "transaction", 4);
                var shop = Checks.shopOn(pooler.database())
                        .set("quarkus.datasource.reactive.max-size", 20)
                        .start()) {
            Checks.sellsAndCancels(shop, database);
            Customer customer = Checks.sells(shop);

            long orders = database.number("SELECT count(*) FROM orders");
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
            assertThat(database.number("SELECT count(*) FROM orders")).isEqualTo(orders);

            assertThat(pooler.timeoutsOnServerConnections(4)).containsOnly("0");
            Checks.freezes(shop, database);
        }
    }

    /** PgBouncer would prepare a named statement anew on a new backend, and the client read its rows by the old types. */
    @ParameterizedTest
    @MethodSource(EACH_PROGRAM)
    void aColumnWhoseTypeHasChangedIsReadRightly(String program) {
        try (var pooler = PgBouncer.before(database, program, "transaction", 4);
                var shop = Checks.shopOn(pooler.database()).start()) {
            Checks.sells(shop);
            Http.Request read =
                    Http.at(shop.port()).as(Tokens.TRUSTED.of("reader")).get("/items/lamp");
            String before = read.send().expect(200).body();

            database.execute("ALTER TABLE items ALTER stock TYPE integer");
            database.execute(
                    "SELECT pg_terminate_backend(pid, 20000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()");
            eventually().until(() -> read.send().status() == 200);
            assertThat(Stream.generate(read::send).limit(20).filter(answer -> answer.status() == 200))
                    .isNotEmpty()
                    .allSatisfy(answer -> assertThat(answer.body()).isEqualTo(before));
        }
    }

    @ParameterizedTest
    @MethodSource(EACH_PROGRAM)
    void namedStatementsSaveARoundTripWhereThePoolerKeepsThem(String program) {
        boolean keepsNames = !Child.run(List.of(program, "--version")).matches("(?s)PgBouncer 1\\.(1\\d|2[0-3])\\..*");
        try (var pooler = PgBouncer.before(database, program, "transaction", 4);
                var wire = new TcpProxy(pooler.database());
                var shop = Checks.shopOn(database.through(wire.port()))
                        .set("curfew.db.cache-behind-pooler", keepsNames)
                        .start()) {
            Checks.sells(shop);
            Supplier<Http.Request> reads =
                    () -> Http.at(shop.port()).as(Tokens.TRUSTED.of("reader")).get("/items/lamp");
            assertThat(RoundTrips.of(wire, reads).count()).isEqualTo(keepsNames ? 2 : 3);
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
