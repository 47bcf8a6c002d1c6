package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.TestDatabase.Hold;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PoolIT extends AppTest {
    private static double meter(App app, String name) {
        return app.getWithNoDeadline("/q/metrics")
                .send()
                .expect(200)
                .body()
                .lines()
                .filter(line -> line.startsWith(name + "{"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    /** With no deadline, so that it is never cancelled to make room. */
    private static CompletableFuture<Answer> fill(App app) {
        var holder = app.getWithNoDeadline("/pool/hold?count=" + App.POOL_SIZE).sendAsync();
        app.awaitStalled(1);
        return holder;
    }

    /** The pool's timeout is 30 s and has no setting, so both builds wait for it side by side. */
    @Test
    void aWaitForAFullPoolEndsAtThePoolsOwnTimeout() {
        List<App> apps = List.of(App.of(Build.STOCK), App.of(Build.CURFEW));
        String insert = "/statement/insert?id=" + id;
        try (Hold stockGate = apps.get(0).shutGate(1);
                Hold curfewGate = apps.get(1).shutGate(1)) {
            apps.forEach(PoolIT::fill);
            List<CompletableFuture<Answer>> waiters = apps.stream()
                    .flatMap(app -> Stream.of(
                            app.getWithNoDeadline(insert).sendAsync(),
                            app.get(insert).sendAsync()))
                    .toList();
            assertThat(waiters.stream()
                            .map(waiter -> waiter.handle(
                                            (answer, none) -> answer == null ? "no answer" : "" + answer.status())
                                    .join()))
                    .as("stock and then Curfew, each with no deadline and with a long one")
                    .containsExactly("500", "500", "500", "500");
        }
        for (App app : apps) {
            app.connections();
            assertThat(app.notes(id)).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"CURFEW, false", "CURFEW, true", "STOCK, false", "STOCK, true"})
    void aPauseOfTheDatabaseIsWaitedOut(Build build, boolean mustConnect) {
        App app = App.of(build);
        app.connections();
        app.partner.rule(call -> call.answer(200, "value"));
        var pause = new CountDownLatch(1);
        app.network.rule((link, toServer, chunk) -> pause.await());
        List<CompletableFuture<Answer>> callers;
        try {
            if (mustConnect) {
                app.network.cut();
                eventually().during(A_WHILE).until(() -> app.db.backends("true").isEmpty());
            }
            callers = Stream.of("/statement/insert?id=" + id, "/transaction/pool/CALL?id=" + id)
                    .flatMap(path -> Stream.of(app.getWithNoDeadline(path), app.get(path)))
                    .map(Http.Request::sendAsync)
                    .toList();
            eventually().during(Duration.ofMillis(2500)).until(() -> app.notes(id) == 0);
        } finally {
            pause.countDown();
        }
        callers.forEach(caller -> caller.join().expect(204));
        assertThat(app.notes(id)).isEqualTo(6);
    }

    @ParameterizedTest
    @EnumSource
    void theStockMetersShowAFullPool(Build build) {
        App app = App.of(build);
        CompletableFuture<Answer> holder;
        CompletableFuture<Answer> waiter;
        try (Hold gate = app.shutGate(1)) {
            holder = fill(app);
            waiter = app.get("/statement/insert?id=" + id).sendAsync();
            eventually().untilAsserted(() -> {
                assertThat(meter(app, "sql_pool_active")).as("active").isEqualTo(App.POOL_SIZE);
                assertThat(meter(app, "sql_pool_idle")).as("idle").isZero();
                assertThat(meter(app, "sql_pool_queue_size")).as("queued").isPositive();
            });
        }
        holder.join().expect(204);
        waiter.join().expect(204);
        eventually()
                .untilAsserted(() -> assertThat(meter(app, "sql_pool_active")).isZero());
    }

    @ParameterizedTest
    @EnumSource
    void aConnectHandlerSeesEachNewConnectionFirst(Build build) {
        App app = App.of(build);
        app.get("/pool/greet?on=true").send().expect(204);
        try {
            app.reconnect();
            assertThat(app.get("/pool/connections?count=" + App.POOL_SIZE)
                            .send()
                            .expect(200)
                            .json()
                            .findValuesAsText("greeted"))
                    .containsOnly("yes");
        } finally {
            app.get("/pool/greet?on=false").send().expect(204);
        }
    }
}
