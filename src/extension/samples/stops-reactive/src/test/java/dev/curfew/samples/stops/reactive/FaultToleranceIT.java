package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.TestDatabase.Hold;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FaultToleranceIT extends AppTest {
    private static final int FAILURES_THAT_OPEN = 3;

    private final App app = App.of(Build.CURFEW);

    @BeforeEach
    @AfterEach
    void closeTheBreakers() {
        for (Build build : Build.values()) {
            App.of(build)
                    .service
                    .http()
                    .request("DELETE", "/guarded/breakers")
                    .send()
                    .expect(204);
        }
    }

    private String path(String guard) {
        return "/guarded/call/" + guard + "?id=" + id;
    }

    private void assertACallGetsThrough(String guard) {
        app.partner.rule(call -> call.answer(200, "value"));
        assertThat(app.get(path(guard)).send().expect(200).body()).isEqualTo("value");
    }

    private void stopOneCall(String guard, Stop stop) {
        String callId = UUID.randomUUID().toString();
        app.partner.rule(held -> {});
        stop.request("/guarded/call/" + guard + "?id=" + callId, () -> app.awaitCall(callId, 1));
        app.awaitEntry(callId, "request ended");
    }

    private void fail(App on, String guard, int times) {
        on.partner.rule(call -> call.answer(500, "{}"));
        for (int i = 0; i < times; i++) {
            on.get(path(guard)).send().expect(500);
        }
    }

    @ParameterizedTest
    @CsvSource({"CURFEW, breaker", "CURFEW, configured-breaker", "STOCK, breaker", "STOCK, configured-breaker"})
    void realFailuresOpenABreaker(Build build, String guard) {
        App either = App.of(build);
        fail(either, guard, FAILURES_THAT_OPEN);
        assertThat(either.get(path(guard)).send().body()).isEqualTo("open");
    }

    @ParameterizedTest
    @CsvSource({"breaker, true", "breaker, false", "configured-breaker, false"})
    void shortBudgetsDoNotOpenABreaker(String guard, boolean calleeAnswers504) {
        app.partner.rule(calleeAnswers504 ? Exchange::pass : held -> {});
        try (Hold gate = app.shutGate(1)) {
            List<CompletableFuture<Answer>> callers = Stream.generate(
                            app.get(path(guard), App.SHORT_BUDGET_MS)::sendAsync)
                    .limit(FAILURES_THAT_OPEN)
                    .toList();
            callers.forEach(CompletableFuture::join);
            assertThat(app.calls(id)).hasSize(FAILURES_THAT_OPEN);
            assertACallGetsThrough(guard);
            callers.forEach(caller -> caller.join().expect(504, "deadline-exceeded"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"breaker", "configured-breaker"})
    void hangUpsDoNotOpenABreaker(String guard) {
        for (int i = 0; i < FAILURES_THAT_OPEN; i++) {
            stopOneCall(guard, Stop.HANG_UP);
        }
        assertACallGetsThrough(guard);
    }

    @Test
    void aHangUpDoesNotBreakARunOfFailures() {
        fail(app, "breaker", FAILURES_THAT_OPEN - 1);
        stopOneCall("breaker", Stop.HANG_UP);
        fail(app, "breaker", 1);
        assertThat(app.get(path("breaker")).send().body()).isEqualTo("open");
    }

    @ParameterizedTest
    @EnumSource(names = {"HANG_UP", "EXPIRY"})
    void aProbeThatIsCutShortNeitherClosesNorReopensTheBreaker(Stop stop) {
        fail(app, "probing-breaker", FAILURES_THAT_OPEN);
        // The breaker has no sign that its delay is over, other than letting a probe through.
        eventually()
                .pollDelay(Duration.ofMillis(1100))
                .untilAsserted(() -> assertThat(probingState()).isNotEqualTo("CLOSED"));
        stopOneCall("probing-breaker", stop);
        assertThat(probingState()).isNotEqualTo("CLOSED");
        assertACallGetsThrough("probing-breaker");
        assertThat(probingState()).isEqualTo("CLOSED");
    }

    private String probingState() {
        return app.get("/guarded/breakers/probing").send().expect(200).body();
    }

    @ParameterizedTest
    @ValueSource(strings = {"breaker", "configured-breaker"})
    void callsThatHangUntilTheOperationsOwnLimitOpenABreaker(String guard) {
        app.partner.rule(held -> {});
        Http.Request request = app.service.http().get("/guarded/limited/" + guard + "?id=" + id);
        Stream.generate(request::sendAsync)
                .limit(FAILURES_THAT_OPEN)
                .toList()
                .forEach(caller -> caller.join().expect(504, "deadline-exceeded"));
        eventually().untilAsserted(() -> assertThat(request.send().body()).isEqualTo("open"));
    }

    @ParameterizedTest
    @CsvSource({"retry, HANG_UP", "configured-retry, HANG_UP", "configured-retry, EXPIRY"})
    void aStopEndsTheRetries(String guard, Stop stop) {
        app.partner.rule(held -> {});
        stop.request(path(guard), () -> app.awaitCall(id, 1));
        app.awaitEntry(id, "request ended");
        assertThat(app.journal(id)).containsOnlyOnce("attempt");
        assertThat(app.calls(id)).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void aBreakerMayGuardAMethodThatReturnsRestMulti(Build build) {
        Answer answer = App.of(build).get("/guarded/stream").send().expect(202);
        assertThat(answer.header("X-Stream")).isEqualTo("guarded");
        assertThat(answer.body()).contains("a", "b");
    }
}
