package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One process serves both services through a faulty network, and is never restarted. */
@Tag("slow")
class PostgresFaultsIT {
    private static final int POOL = 4;

    @AutoClose
    private static final Postgres server = Postgres.embedded();

    private static final TestDatabase database = server.newDatabase();

    @AutoClose
    private static final TcpProxy network = new TcpProxy(database);

    /** A job that sends on a silenced connection keeps it until its statement's time is up, so the jobs are not patient. */
    @AutoClose
    private static final Service service = Shop.patient(Service.on(database.through(network.port())))
            .set("curfew.operations.claim-orders.max-statement-time", "3s")
            .set("curfew.operations.watch-orders.max-statement-time", "3s")
            .set("curfew.operations.purge-keys.max-statement-time", "3s")
            .start();

    private static final Shop shop = Shop.inOneProcess(service, database);

    private final Sale sale = new Sale(shop);

    /** After each fault the pool is whole again, and the order that the test may have tried is paid once. */
    @AfterEach
    void fullServiceReturns() {
        network.repair();
        sale.orderUntilFinal().expect(201);
        assertThat(sale.books().orders()).containsExactly("paid");
        eventually().untilAsserted(() -> {
            assertThat(database.backends("true")).hasSize(POOL).isEqualTo(database.backends("state = 'idle'"));
            assertThat(service.metric("curfew_db_connections", "state=\"idle\""))
                    .isEqualTo(POOL);
            IntStream.range(0, 2 * POOL)
                    .forEach(i ->
                            shop.putItem(sale.item, 1, 1).timeoutMs(2000).send().expect(200));
        });
    }

    @Test
    void aRestartIsSurvivedAndItsOutageStaysInsideTheLogLimit() {
        int before = service.logRecords().size();
        server.stop();
        assertUnavailable();
        eventually().until(() -> {
            Stream.generate(sale.customer.get("/orders").timeoutMs(200)::sendAsync)
                    .limit(1000)
                    .toList()
                    .forEach(answer -> assertUnavailable(answer.join()));
            return service.log().contains("were not logged");
        });
        server.start();

        var lines = service.logRecords().stream().skip(before).toList();
        var perSecond = lines.stream()
                .collect(Collectors.groupingBy(
                        line -> line.get("timestamp").asText().substring(0, 19), Collectors.counting()));
        // Beyond the hundred: the count of the rest, the pool's own news, and lines stamped just after their second.
        assertThat(perSecond.values()).allMatch(count -> count <= 120);
        assertThat(lines)
                .filteredOn(line -> line.has("exception") || line.has("stackTrace"))
                .isEmpty();
    }

    @Test
    void aCrashLosesNoOrderAndEndsTheStatementsInFlight() {
        var earlier = new Sale(shop);
        Answer paid = earlier.order().send().expect(201);
        try (var slow = database.slow("items", Duration.ofMinutes(5))) {
            var inFlight = stalledOrder();
            server.crash();
            assertThat(inFlight.join().expect(503, "database-unavailable").text("outcome"))
                    .isEqualTo("unknown");
            assertUnavailable();
            server.start();
        }
        assertThat(earlier.orderUntilFinal().body()).isEqualTo(paid.body());
        assertThat(earlier.books()).isEqualTo(Sale.PAID_ONCE);
    }

    @Test
    void terminatedBackendsAreReplaced() {
        try (var lock = database.hold("LOCK items")) {
            var inFlight = stalledOrder();
            database.terminate(database.backends("true"));
            inFlight.join().expect(503, "database-unavailable");
        }
        assertThat(sale.books()).isEqualTo(Sale.UNTOUCHED);
    }

    @Test
    void aServerWithNoConnectionSlotsIsUnavailable() {
        List<String> backends = database.backends("true");
        server.superuser().execute("ALTER ROLE curfew CONNECTION LIMIT 0");
        try {
            server.superuser().terminate(backends);
            assertUnavailable();
            eventually().until(() -> server.log().contains("too many connections"));
        } finally {
            server.superuser().execute("ALTER ROLE curfew CONNECTION LIMIT -1");
        }
    }

    @Test
    void connectionsBehindASilentNetworkAreReplaced() {
        network.blackHole();

        assertUnavailable();
    }

    @Test
    void aConnectionWhoseCancelIsLostIsReplaced() {
        network.rule((link, toServer, chunk) -> {
            if (TcpProxy.isCancel(chunk)) {
                link.silence();
            }
        });
        List<String> stalled;
        try (var slow = database.slow("items", Duration.ofMinutes(5))) {
            try (Wire caller = sale.order().timeoutMs(3000).open()) {
                stalled =
                        eventually().until(() -> database.backends("wait_event = 'PgSleep'"), pids -> pids.size() == 1);
            }
            eventually().until(() -> !database.backends("true").containsAll(stalled));
        }
        assertThat(sale.books()).isEqualTo(Sale.UNTOUCHED);
    }

    @Test
    void connectionsToADemotedPrimaryAreReplaced() {
        List<String> old = database.backends("true");
        server.superuser().execute("ALTER SYSTEM SET default_transaction_read_only = on");
        server.superuser().execute("SELECT pg_reload_conf()");
        eventually().until(() -> database.column("SHOW transaction_read_only").contains("on"));
        assertUnavailable(sale.order().timeoutMs(1000).send());

        // A role's setting reaches only new sessions: they see a primary, while the old ones stay read-only.
        server.superuser()
                .execute("BEGIN READ WRITE; ALTER ROLE curfew SET default_transaction_read_only = off; COMMIT");

        eventually().untilAsserted(() -> assertThat(database.backends("true")).doesNotContainAnyElementsOf(old));
    }

    @ParameterizedTest(name = "answer arrives late: {0}")
    @ValueSource(booleans = {true, false})
    void aCommitWithNoAnswerInTimeIsUnknownAndARetryReplaysIt(boolean arrivesLate) {
        Set<TcpProxy.Link> committing = ConcurrentHashMap.newKeySet();
        var release = new CountDownLatch(1);
        network.rule((link, toServer, chunk) -> {
            if (toServer && chunk.contains(sale.account) && committing.isEmpty()) {
                committing.add(link);
            } else if (!toServer && committing.contains(link)) {
                release.await();
            }
        });

        Answer late =
                shop.deposit(sale.account, 5, sale.key).timeoutMs(1500).send().expect(504, "deadline-exceeded");
        if (!arrivesLate) {
            committing.forEach(TcpProxy.Link::silence);
        }
        release.countDown();

        assertThat(late.text("outcome")).isEqualTo("unknown");
        assertThat(shop.deposit(sale.account, 5, sale.key).send().expect(201).header("Idempotent-Replayed"))
                .isEqualTo("true");
        assertThat(sale.books().balance()).isEqualTo(1005);
    }

    private CompletableFuture<Answer> stalledOrder() {
        var answer = sale.order().sendAsync();
        eventually().until(() -> database.stalled() == 1);
        return answer;
    }

    /** More writes and reads than there are connections all fail cleanly, and the process stays ready. */
    private void assertUnavailable() {
        Stream.generate(() -> Stream.of(sale.order(), sale.customer.get("/orders")))
                .limit(POOL)
                .flatMap(both -> both)
                .map(request -> request.timeoutMs(1000).sendAsync())
                .toList()
                .forEach(answer -> assertUnavailable(answer.join()));
        assertThat(service.isReady()).isTrue();
    }

    private static void assertUnavailable(Answer answer) {
        if (answer.status() == 504) {
            answer.expect(504, "deadline-exceeded");
        } else {
            assertThat(answer.expect(503).text("code")).isIn("database-unavailable", "overloaded");
            assertThat(answer.header("Retry-After")).isNotNull();
        }
    }
}
