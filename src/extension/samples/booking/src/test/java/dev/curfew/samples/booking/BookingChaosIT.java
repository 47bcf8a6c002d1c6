package dev.curfew.samples.booking;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.PgBouncer;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Two replicas, one of them behind PgBouncer, under tiny budgets, hang-ups, duplicates, callers who never retry, lost and late
 * calls, SIGKILL and Postgres restarts.
 */
class BookingChaosIT {
    private static final int KEYS = Integer.getInteger("chaos.requests", 600);
    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final int CALLERS = 8;

    private final Map<String, Set<String>> finalAnswers = new ConcurrentHashMap<>();
    private final AtomicInteger next = new AtomicInteger();

    private static Service replica(TestDatabase db, HttpProxy billing) {
        return Service.plain(db)
                .set("quarkus.datasource.jdbc.url", "jdbc:" + db.url() + "?prepareThreshold=0")
                .set("quarkus.datasource.jdbc.max-size", 6)
                .set("quarkus.rest-client.billing.url", billing.url())
                .set("quarkus.rest-client.billing.read-timeout", 2000)
                .set("curfew.idempotency.give-up-after", "1s");
    }

    @Test
    void everyKeyEndsWithAtMostOneBookingWhichIsChargedOnce() throws InterruptedException {
        TestDatabase charges = Postgres.sharedDatabase();
        try (var postgres = Postgres.embedded();
                var billing = Service.plain(charges).launch();
                var network = new HttpProxy(billing.port())) {
            TestDatabase db = postgres.newDatabase();
            try (var pooler = PgBouncer.before(db, "transaction", 4);
                    var one = replica(db, network).start();
                    var two = replica(pooler.database(), network).start()) {
                billing.awaitReady();
                var faults = new Random(SEED);
                network.rule(call -> misbehave(call, faults));
                List<Service> replicas = List.of(one, two);
                List<CompletableFuture<Void>> callers = Stream.generate(() ->
                                CompletableFuture.runAsync(() -> call(replicas), task -> new Thread(task).start()))
                        .limit(CALLERS)
                        .toList();
                int round = 0;
                for (int at = 100; at < KEYS; at += 100, round++) {
                    while (next.get() < at && callers.stream().noneMatch(CompletableFuture::isDone)) {
                        Thread.sleep(10);
                    }
                    if (round % 4 == 3) {
                        postgres.crash();
                        postgres.start();
                    } else {
                        replicas.get(round % 2).close();
                        replicas.get(round % 2).start();
                    }
                }
                callers.forEach(CompletableFuture::join);
                network.rule(Exchange::pass);
                eventually()
                        .atMost(Duration.ofSeconds(90))
                        .until(() -> db.number("SELECT count(*) FROM idempotency_keys WHERE status IS NULL") == 0);
                check(db, charges);
            }
        }
    }

    private static void misbehave(Exchange call, Random random) {
        switch (random.nextInt(16)) {
            case 0 -> call.drop();
            case 1 -> call.loseAnswer();
            case 2 -> call.duplicate();
            case 3 -> {
                call.deliverAfter(1 + random.nextInt(3000));
                call.drop();
            }
            case 4 -> call.after(1 + random.nextInt(1500), Exchange::pass);
            default -> call.pass();
        }
    }

    private void call(List<Service> replicas) {
        for (int number = next.getAndIncrement(); number < KEYS; number = next.getAndIncrement()) {
            var random = new SplittableRandom(SEED * 1_000_000 + number);
            String key = "key-" + number;
            Map<String, String> wanted =
                    Map.of("customer", key, "seat", "seat-" + (number % 10 == 1 ? number - 1 : number));
            Supplier<Http.Request> request = () -> replicas.get(random.nextInt(2))
                    .http()
                    .post("/bookings", wanted)
                    .key(key);
            switch (random.nextInt(4)) {
                case 0 -> hangUp(request.get().timeoutMs(5000), random.nextInt(30_000_000));
                case 1 ->
                    note(key, request.get().timeoutMs(100 + random.nextInt(80)).sendAsync());
                case 2 ->
                    Stream.generate(() -> request.get().timeoutMs(3000).sendAsync())
                            .limit(3)
                            .toList()
                            .forEach(answer -> note(key, answer));
                default -> note(key, request.get().sendAsync());
            }
            if (random.nextInt(4) > 0) {
                eventually()
                        .atMost(Duration.ofSeconds(60))
                        .until(() -> note(key, request.get().timeoutMs(3000).sendAsync()));
            }
        }
    }

    private static void hangUp(Http.Request request, long afterNanos) {
        try (Wire caller = request.open()) {
            LockSupport.parkNanos(afterNanos);
        } catch (IllegalStateException killed) {
            // Its replica is not listening.
        }
    }

    /** Returns whether the answer is final. */
    private boolean note(String key, CompletableFuture<Answer> sent) {
        Answer answer = sent.exceptionally(lost -> null).join();
        if (answer == null || answer.status() >= 500 || answer.header("Retry-After") != null) {
            return false;
        }
        finalAnswers
                .computeIfAbsent(key, first -> ConcurrentHashMap.newKeySet())
                .add(answer.status() + " " + answer.body());
        return true;
    }

    private void check(TestDatabase db, TestDatabase charges) {
        assertThat(db.column("SELECT customer FROM booking")).doesNotHaveDuplicates();
        assertThat(db.column("SELECT DISTINCT state FROM booking")).containsExactlyInAnyOrder("confirmed", "released");
        assertThat(charges.column("SELECT booking || ' ' || times FROM charge WHERE times > 0"))
                .containsExactlyInAnyOrderElementsOf(
                        db.column("SELECT id || ' 1' FROM booking WHERE state = 'confirmed'"));
        Map<Object, Map<String, Object>> bookings = db.rows("SELECT * FROM booking").stream()
                .collect(Collectors.toMap(row -> row.get("customer"), row -> row));
        finalAnswers.forEach((key, answers) -> {
            Map<String, Object> booking = bookings.get(key);
            assertThat(answers)
                    .as(key)
                    .singleElement()
                    .asString()
                    .startsWith(booking == null ? "409" : booking.get("state").equals("confirmed") ? "201" : "410")
                    .contains(booking == null ? "" : booking.get("id").toString());
        });
        eventually().until(() -> db.backends("state LIKE 'idle in%'").isEmpty());
        System.out.println("Chaos: " + db.column("SELECT count(*) || ' ' || state FROM booking GROUP BY state") + " of "
                + KEYS + " keys");
    }
}
