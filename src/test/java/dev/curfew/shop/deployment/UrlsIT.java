package dev.curfew.shop.deployment;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.shop.operations.Customer;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.TestDatabase;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class UrlsIT {
    private static final String SCHEMAS = "SELECT DISTINCT schemaname FROM pg_tables WHERE tableowner = current_user";

    @Test
    void tablesLandInTheCurrentSchemaWhereverTheExtensionIs() {
        TestDatabase database = Postgres.sharedDatabase();
        database.execute("CREATE SCHEMA extensions; CREATE EXTENSION pg_trgm SCHEMA extensions");
        try (var shop = Checks.shopOn(database)
                .app(Parts.release(
                        "CREATE INDEX CONCURRENTLY IF NOT EXISTS by_name ON items USING gin (name gin_trgm_ops)"))
                .set(Checks.URL, database.url() + "?currentSchema=App")
                .set("curfew.db.migration-url", database.url())
                .start()) {
            assertThat(Checks.sells(shop).orders().get("/items?q=lam").send().body())
                    .contains("Lamp");
            assertThat(database.column(SCHEMAS)).containsExactly("app");
        }
    }

    /** On PostgreSQL 14, where an ordinary role does not own {@code public}. */
    @Test
    void tablesLeftInPublicStopTheStartUntilItsAdviceIsFollowed() {
        try (var server = Parts.postgres(14)) {
            TestDatabase database = server.newDatabase();
            try (var shop = Checks.shopOn(database).start()) {
                Answer order = Checks.sells(shop).order().send().expect(201);
                shop.close();

                String log = shop.set(Checks.URL, database.url() + "?currentSchema=app,public")
                        .failedStart();
                Matcher advice =
                        Pattern.compile("(?m)^Caused by: .* move them: (.*;)").matcher(log);
                assertThat(advice.find()).as(log).isTrue();
                assertThat(database.column(SCHEMAS)).containsExactly("public");
                database.execute(advice.group(1));

                Customer customer = Checks.sells(shop.set(Checks.URL, database.url() + "?currentSchema=app")
                        .start());
                customer.orders().get(order.header("Location")).send().expect(200);
                assertThat(customer.orders().get("/items?q=lam").send().body()).contains("Lamp");
                assertThat(database.column(SCHEMAS)).containsExactly("app");
            }
        }
    }

    /** The standby comes first. In the second failover the old primary goes silent, as a lost machine does. */
    @Test
    void ofSeveralHostsTheWritableOneIsUsedAfterAFailoverToo() {
        try (var first = Postgres.embedded("fsync=off")) {
            TestDatabase database = first.newDatabase();
            try (var second = first.standby();
                    var network = new TcpProxy("127.0.0.1", second.port());
                    var shop = Checks.shopOn(database);
                    var third = second.standby()) {
                shop.set(
                                Checks.URL,
                                "postgresql://127.0.0.1:%s,127.0.0.1:%s,127.0.0.1:%s/%s"
                                        .formatted(network.port(), first.port(), third.port(), database.name()))
                        .start();
                Checks.sellsAndCancels(shop, database);
                Customer customer = Checks.sells(shop);

                first.stop();
                customer.order().send().expect(503, "database-unavailable");
                eventually()
                        .untilAsserted(
                                () -> assertThat(shop.log()).contains(network.port() + ": the server is read-only"));
                second.superuser().execute("SELECT pg_promote()");
                Customer.insist(customer.order());
                Checks.hangsUp(customer, database.through(second.port()));

                String orders = "SELECT count(*) FROM orders";
                TestDatabase last = database.through(third.port());
                long before = database.through(second.port()).number(orders);
                eventually().until(() -> last.number(orders) == before);
                network.blackHole();
                third.superuser().execute("SELECT pg_promote()");
                Customer.insist(customer.order().timeoutMs(2000));
                assertThat(last.number(orders)).isEqualTo(before + 1);
            }
        }
    }

    @Test
    void aServerThatIsSlowToGreetIsReachedAndReachedAgain() {
        TestDatabase database = Postgres.sharedDatabase();
        Set<TcpProxy.Link> greeted = ConcurrentHashMap.newKeySet();
        try (var network = new TcpProxy(database);
                var shop = Checks.shopOn(database.through(network.port()))) {
            network.rule((link, toServer, chunk) -> {
                if (!toServer && greeted.add(link)) {
                    Thread.sleep(2500);
                }
            });
            Customer customer = Checks.sells(shop.start());
            List<String> lost = database.backends("true");
            network.cut();
            Customer.insist(customer.order());
            eventually()
                    .untilAsserted(() ->
                            assertThat(database.backends("true")).hasSize(4).doesNotContainAnyElementsOf(lost));
        }
    }
}
