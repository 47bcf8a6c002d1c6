package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.TestDatabase.Hold;
import dev.curfew.testing.Wire;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Work keeps its own request's deadline, though another request's thread sets it going. */
class LineIT extends AppTest {
    @ParameterizedTest
    @EnumSource
    void aCallFromABulkheadsQueueIsNotStoppedWithTheOneBeforeIt(Build build) {
        App app = App.of(build);
        try (Hold firstGate = app.shutGate(1);
                Hold secondGate = app.shutGate(2);
                Wire first = app.get("/line/bulkhead?gate=1&id=" + id).open()) {
            app.awaitStalled(1);
            CompletableFuture<Answer> second =
                    app.getWithNoDeadline("/line/bulkhead?gate=2&id=" + id).sendAsync();
            app.awaitEntry(id, "in line for 2");

            first.close();
            if (build == Build.STOCK) {
                firstGate.close();
            }

            eventually()
                    .until(() -> !app.db
                            .backends("wait_event_type = 'Lock' AND query LIKE '%(2)'")
                            .isEmpty());
            // Longer than the first caller's time for clean-up.
            eventually().during(Duration.ofMillis(4500)).until(() -> !second.isDone());
            secondGate.close();
            second.join().expect(200);
        }
    }

    @Test
    void aCallFromABulkheadsQueueStopsWithItsOwnCaller() {
        App app = App.of(Build.CURFEW);
        try (Hold firstGate = app.shutGate(1);
                Hold secondGate = app.shutGate(2)) {
            CompletableFuture<Answer> first =
                    app.getWithNoDeadline("/line/bulkhead?gate=1&id=" + id).sendAsync();
            app.awaitStalled(1);
            try (Wire second = app.get("/line/bulkhead?gate=2&id=" + id).open()) {
                app.awaitEntry(id, "in line for 2");
                firstGate.close();
                first.join().expect(200);
                app.awaitStalled(1);
            }
            app.awaitStalled(0);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCallThatHasWaitedForASharedTokenCarriesNothingOfAnotherRequest(Build build) {
        App app = App.of(build);
        app.partner.rule(call -> call.answer(200, "value"));
        CompletableFuture<Answer> waiter =
                app.getWithNoDeadline("/line/call?id=" + id).sendAsync();
        app.awaitEntry(id, "in line");

        try (Wire fetcher = app.get("/line/token?id=" + id).open()) {
            waiter.join().expect(200);
        }

        assertThat(app.awaitCall(id, 1).header("X-Request-Timeout-Ms")).isNull();
        assertThat(app.awaitCall(id, 1).header("X-Request-Id")).isNull();
    }
}
