package dev.curfew.samples.chain;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.PgBouncer;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.RoundTrips;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each client's round trips to Postgres, beside those of the same service without Curfew. */
class RoundTripsIT {
    private static final Map<String, String> ORDERS = Map.of(
            "GET /archive/first",
            "lone",
            "GET /purchases/first/plain",
            "lone",
            "POST /purchases/first/plain",
            "lone",
            "POST /purchases/first/batch",
            "lone",
            "POST /purchases/first/orm",
            "transaction");
    private static final Map<String, String> INVENTORY = Map.of(
            "GET /items/lamp",
            "lone",
            "GET /items/lamp/plain",
            "lone",
            "POST /items/lamp/plain",
            "lone",
            "POST /items/lamp",
            "transaction");

    private static Map<String, Integer> count(String module, TestDatabase database, boolean named) {
        try (var wire = new TcpProxy(database);
                var service = Chain.service(module, database.through(wire.port()))) {
            service.set("next", "http://127.0.0.1:1")
                    .set("curfew.deadline.limit", "60s")
                    .set("quarkus.datasource.jdbc.max-size", 1)
                    .set("quarkus.datasource.jdbc.additional-jdbc-properties.prepareThreshold", named ? 1 : 0)
                    .set("quarkus.datasource.reactive.max-size", 1)
                    .set("quarkus.datasource.reactive.cache-prepared-statements", named)
                    .start();
            Map<String, Integer> trips = new TreeMap<>();
            for (String request : kinds(module).keySet()) {
                String[] parts = request.split(" ", 2);
                trips.put(
                        request,
                        RoundTrips.of(wire, () -> service.http().request(parts[0], parts[1]))
                                .count());
            }
            return trips;
        }
    }

    private static Map<String, String> kinds(String module) {
        return module.startsWith("orders") ? ORDERS : INVENTORY;
    }

    /** A lone statement gets a COMMIT of its own. */
    private static Map<String, Integer> withCommits(String module, Map<String, Integer> direct) {
        Map<String, Integer> trips = new TreeMap<>(direct);
        trips.replaceAll((request, count) -> count + (kinds(module).get(request).equals("lone") ? 1 : 0));
        return trips;
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "inventory"})
    void directlyCurfewAddsNoneAndOtherwiseOneToALoneStatement(String module) {
        try (var primary = Postgres.embedded("fsync=off", "synchronous_commit=local")) {
            TestDatabase db = Chain.withTables(primary.newDatabase());
            Map<String, Integer> stock = count(module + "-stock", db, true);
            assertThat(stock).containsValue(1);
            assertThat(count(module, db, true)).as("directly").isEqualTo(stock);

            try (var pooler = PgBouncer.before(db, "session", 2)) {
                assertThat(count(module, pooler.database(), true)).as("pooled").isEqualTo(withCommits(module, stock));
            }
            try (var pooler = PgBouncer.before(db, "transaction", 2)) {
                assertThat(count(module, pooler.database(), false))
                        .as("pooled, with no named statements")
                        .isEqualTo(withCommits(module, count(module + "-stock", db, false)));
            }
            primary.reconfigure("synchronous_standby_names", "absent");
            assertThat(count(module, db, true)).as("with a standby").isEqualTo(withCommits(module, stock));
        }
    }

    @ParameterizedTest
    @CsvSource({"orders, /purchases/first/plain, purchase", "inventory, /items/lamp/plain, item"})
    void aWriteThatLosesItsCallerInsideThePoolerNeverCommits(String module, String path, String table) {
        TestDatabase db = Chain.withTables(Postgres.sharedDatabase());
        try (var pooler = PgBouncer.before(db, "transaction", 1);
                var service = Chain.service(module, pooler.database())) {
            service.set("next", "http://127.0.0.1:1")
                    .set("curfew.deadline.limit", "60s")
                    .set("quarkus.datasource.jdbc.additional-jdbc-properties.prepareThreshold", 0)
                    .start();
            service.http().request("POST", path).send().expect(200);
            List<String> versions = db.column("SELECT xmin FROM " + table);

            try (var onlyBackend = pooler.database().hold("SELECT")) {
                try (Wire caller = service.http().request("POST", path).open()) {
                    // A background job may be waiting too.
                    eventually()
                            .pollDelay(Duration.ofMillis(300))
                            .until(() -> pooler.waiting() > 0 && service.metric("curfew_db_connections", "busy") >= 1);
                }
                eventually().until(() -> service.log().contains("499 the caller hung up"));
            }
            eventually().until(() -> service.metric("curfew_db_connections", "busy") == 0);
            assertThat(db.column("SELECT xmin FROM " + table)).isEqualTo(versions);
            service.http().request("POST", path).send().expect(200);
        }
    }

    @Test
    void aStatementThatIsNeverSentLeavesNoTransactionBehind() {
        TestDatabase db = Chain.withTables(Postgres.sharedDatabase());
        try (var pooler = PgBouncer.before(db, "session", 2);
                var wire = new TcpProxy(pooler.database());
                var service = Chain.service("inventory", db.through(wire.port()))) {
            service.set("curfew.deadline.limit", "60s")
                    .set("quarkus.datasource.reactive.cache-prepared-statements", true)
                    .start();
            wire.rule((link, toServer, chunk) -> Thread.sleep(toServer ? 0 : 20));

            service.http().request("POST", "/items/lamp/mistakes").send().expect(200);
            assertThat(db.number("SELECT taken FROM item")).isEqualTo(2);
        }
    }
}
