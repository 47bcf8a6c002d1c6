package dev.curfew.samples.load;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each pool has room for one. Of the operations, {@code first} is critical and {@code third} sheddable. */
class QueueIT {
    private static final String CLASS = "X-Request-Criticality";
    private static final TestDatabase DB = Postgres.sharedDatabase();

    @AutoClose
    private static final HttpProxy PEER = new HttpProxy(0);

    @AutoClose
    private static final Service SERVICE = sample();

    @AutoClose
    private static final Service OBSERVING = sample().set("curfew.mode", "observe");

    @AutoClose
    private static final Service TRUSTING_WITH_ONE_THREAD = sample().set("curfew.inbound.trusted", true)
            .set("quarkus.thread-pool.max-threads", 1)
            .set("quarkus.datasource.jdbc.max-size", 5);

    enum Pool {
        REACTIVE,
        JDBC,
        WORKERS,
        CLIENT;

        String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        Service service() {
            return this == WORKERS ? TRUSTING_WITH_ONE_THREAD : SERVICE;
        }

        Http.Request work(String operation, int millis) {
            return service().http().get("/" + label() + "/" + operation + "?ms=" + millis);
        }
    }

    private final List<String> answered = new CopyOnWriteArrayList<>();
    private final List<CompletableFuture<Answer>> answers = new CopyOnWriteArrayList<>();

    private static Service sample() {
        Service service = Service.plain(DB)
                .set("curfew.deadline.p99", "40s")
                .set("quarkus.rest-client.next.url", PEER.url())
                .set("quarkus.rest-client.next.connection-pool-size", 1)
                .set("quarkus.datasource.reactive.max-size", 1)
                .set("quarkus.datasource.jdbc.max-size", 1);
        for (Pool pool : Pool.values()) {
            service.set("curfew.operations." + pool.label() + "-first.criticality", "critical")
                    .set("curfew.operations." + pool.label() + "-third.criticality", "Sheddable");
        }
        return service;
    }

    private static void sleep(Exchange call) {
        call.after(1 + Long.parseLong(call.path().replaceFirst(".*ms=", "")), done -> done.answer(200, "done"));
    }

    @BeforeAll
    static void start() {
        DB.execute("CREATE TABLE one_row AS SELECT 1 AS id; CREATE TABLE checkouts (id int, step text)");
        Service.startAll(SERVICE, OBSERVING, TRUSTING_WITH_ONE_THREAD);
    }

    @BeforeEach
    void warmUp() {
        PEER.rule(QueueIT::sleep);
        Stream.of(Pool.values()).forEach(pool -> pool.work("second", 0).send().expect(200));
    }

    private static TestDatabase.Hold occupy(Pool pool) {
        if (pool == Pool.CLIENT) {
            PEER.rule(held -> {});
            var unused = pool.work("fourth", 0).sendAsync();
            eventually().until(() -> PEER.seen().size() == 1);
            Exchange held = PEER.seen().get(0);
            PEER.rule(QueueIT::sleep);
            return () -> sleep(held);
        }
        TestDatabase.Hold lock = DB.hold("LOCK TABLE one_row");
        var unused = pool.service()
                .http()
                .get((pool == Pool.REACTIVE ? "/reactive" : "/jdbc") + "/fourth")
                .sendAsync();
        eventually().until(() -> DB.stalled() == 1);
        return lock;
    }

    private static double waiters(Service service) {
        return service.metric("curfew_queue_waiters");
    }

    private void enqueue(Pool pool, String name, Http.Request request) {
        double before = waiters(SERVICE);
        answers.add(request.sendAsync().whenComplete((answer, failure) -> answered.add(name)));
        if (pool == Pool.WORKERS) {
            // The metrics would need the one thread, so a slow call that needs none lets the request arrive.
            pool.service().http().get("/client/second?ms=500").send().expect(200);
        } else {
            eventually().until(() -> waiters(SERVICE) > before);
        }
    }

    private List<String> order() {
        answers.forEach(answer -> answer.join().expect(200));
        return answered;
    }

    @ParameterizedTest
    @EnumSource
    void aHigherClassGoesFirst(Pool pool) {
        try (var occupied = occupy(pool)) {
            enqueue(pool, "sheddable", pool.work("third", 300));
            enqueue(pool, "normal", pool.work("second", 300));
            enqueue(pool, "critical", pool.work("first", 300));
        }
        assertThat(order()).containsExactly("critical", "normal", "sheddable");
    }

    @Test
    void underObserveTheFirstToComeGoesFirst() {
        List<String> operations = List.of("third", "second", "second", "first");
        try (var lock = DB.hold("LOCK TABLE one_row")) {
            answers.add(OBSERVING.http().get("/reactive/fourth").sendAsync());
            eventually().until(() -> DB.stalled() == 1);
            for (String operation : operations) {
                answers.add(OBSERVING
                        .http()
                        .get("/reactive/" + operation + "?ms=300")
                        .sendAsync()
                        .whenComplete((answer, failure) -> answered.add(operation)));
                eventually().until(() -> waiters(OBSERVING) == answers.size() - 1);
            }
        }
        assertThat(order()).isEqualTo(operations);
    }

    @ParameterizedTest
    @CsvSource({"JDBC, normal raised lowered", "WORKERS, raised normal lowered"})
    void theHeaderLowersButRaisesOnlyForTrustedCallers(Pool pool, String expected) {
        try (var occupied = occupy(pool)) {
            enqueue(pool, "lowered", pool.work("first", 300).header(CLASS, "SHEDDABLE"));
            enqueue(pool, "normal", pool.work("second", 300).header(CLASS, "unknown"));
            enqueue(pool, "raised", pool.work("second", 300).header(CLASS, "critical"));
        }
        assertThat(String.join(" ", order())).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"first, critical", "second, ", "third, sheddable"})
    void aClassOtherThanNormalTravelsOn(String operation, String expected) {
        PEER.rule(QueueIT::sleep);
        Pool.CLIENT.work(operation, 0).send().expect(200);
        assertThat(PEER.seen().get(0).header(CLASS)).isEqualTo(expected);
    }

    @ParameterizedTest
    @EnumSource(names = {"REACTIVE", "JDBC"})
    void whatHasBegunGoesAheadAndIsNoLongerLowered(Pool pool) {
        PEER.rule(held -> {});
        answers.add(SERVICE.http()
                .request("POST", "/" + pool.label() + "/checkout?id=1&ms=0")
                .header(CLASS, "sheddable")
                .sendAsync()
                .whenComplete((answer, failure) -> answered.add("begun")));
        eventually().until(() -> PEER.seen().size() == 1);
        assertThat(PEER.seen().get(0).header(CLASS)).isNull();
        try (var occupied = occupy(pool)) {
            enqueue(pool, "newcomer", pool.work("second", 500));
            PEER.seen().get(0).answer(200, "done");
            eventually().until(() -> waiters(SERVICE) == 2);
        }
        assertThat(order()).containsExactly("begun", "newcomer");
    }

    @ParameterizedTest
    @CsvSource({"REACTIVE, queue", "JDBC, queue", "WORKERS, workers", "CLIENT, client"})
    void whatCannotBeInTimeIsRefusedAndThePoolLosesNothing(Pool pool, String reason) {
        Stream.generate(pool.work("fourth", 40)::send).limit(20).forEach(answer -> answer.expect(200));
        List<CompletableFuture<Answer>> flood = Stream.generate(
                        pool.work("fourth", 40).timeoutMs(1500)::sendAsync)
                .limit(150)
                .toList();
        List<Answer> outcomes = flood.stream().map(CompletableFuture::join).toList();

        assertThat(outcomes).extracting(Answer::status).contains(200, 503).isSubsetOf(200, 503, 504);
        assertThat(outcomes.stream().filter(answer -> answer.status() == 503))
                .extracting(answer -> answer.expect(503, "overloaded").text("reason"))
                .contains(reason);
        eventually().until(() -> waiters(pool.service()) == 0);
        pool.work("fourth", 0).send().expect(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"reactive", "jdbc"})
    void aStuckStatementGivesWayWithA503AndCommitsNothing(String client) {
        Http.Request quick = SERVICE.http().get("/" + client + "/fourth");
        quick.send().expect(200);
        for (int i = 0; i < 5; i++) { // Stuck is measured by the usual time, which must not be that of cold code.
            SERVICE.http()
                    .request("POST", "/" + client + "/checkout?id=4&ms=0")
                    .send()
                    .expect(200);
        }
        try (var lock = DB.hold("LOCK TABLE checkouts")) {
            var stuck = SERVICE.http()
                    .request("POST", "/" + client + "/checkout?id=2&ms=0")
                    .sendAsync();
            eventually().until(() -> DB.stalled() == 1);
            quick.timeoutMs(4000).send().expect(200);
            assertThat(stuck.join().expect(503, "overloaded").text("reason")).isEqualTo("outlier");
        }
        assertThat(DB.number("SELECT count(*) FROM checkouts WHERE id = 2")).isZero();
    }

    /** Whoever waits inside Agroal is not told that a connection was dropped, and can miss one that is just coming back. */
    @Test
    void theNextWaiterGoesToAgroalOnlyOnceItHasTheConnectionBack() {
        try (Service service = sample().set("load.slow-return", true).start();
                var lock = DB.hold("LOCK TABLE checkouts")) {
            var lost =
                    service.http().request("POST", "/jdbc/checkout?id=3&ms=0").sendAsync();
            eventually().until(() -> DB.stalled() == 1);
            var next = service.http().get("/jdbc/second").sendAsync();
            eventually().until(() -> waiters(service) == 1);
            DB.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                    + " WHERE datname = current_database() AND wait_event_type = 'Lock'");
            lost.join().expect(500);
            next.join().expect(200);
        }
    }

    @Test
    void aStuckStatementDoesNotGiveWayToALowerClass() {
        Pool.REACTIVE.work("third", 0).send().expect(200);
        try (var lock = DB.hold("LOCK TABLE one_row")) {
            answers.add(Pool.REACTIVE.work("first", 0).sendAsync());
            eventually().until(() -> DB.stalled() == 1);
            Pool.REACTIVE.work("third", 0).timeoutMs(1000).send().expect(504, "deadline-exceeded");
        }
        answers.get(0).join().expect(200);
    }
}
