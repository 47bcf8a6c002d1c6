package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.TestDatabase.Hold;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RestClientIT extends AppTest {
    private final App app = App.of(Build.CURFEW);

    @Test
    void aCallCarriesWhatIsLeftOfTheBudgetAndTheRequestId() {
        app.partner.rule(call -> call.answer(200, "value"));
        app.get("/plain/CALL?id=" + id).header("X-Request-Id", id).send().expect(200);
        Exchange call = app.awaitCall(id, 1);
        assertThat(call.header("X-Request-Id")).isEqualTo(id);
        assertThat(Integer.parseInt(call.header("X-Request-Timeout-Ms"))).isStrictlyBetween(0, App.LONG_BUDGET_MS);
    }

    @ParameterizedTest
    @CsvSource({"302, HANG_UP", "307, HANG_UP", "302, EXPIRY"})
    void aCallIsAbortedAfterARedirect(int status, Stop stop) {
        app.partner.rule(call -> {
            if (!call.path().endsWith("-moved")) {
                call.answer(status, "", "Location", app.partner.url() + call.path() + "-moved");
            }
        });
        stop.request("/plain/CALL?id=" + id, () -> app.awaitCall(id, 2));
        eventually().alias("the redirected call is aborted").until(app.awaitCall(id, 2)::hungUp);
    }

    @Test
    void aBudgetThatEndsInTheCalleeIsOurOwnDeadline() {
        int logged = app.service.log().length();
        app.partner.rule(Exchange::pass);
        try (Hold gate = app.shutGate(1)) {
            app.get("/plain/CALL?id=" + id, App.SHORT_BUDGET_MS).send().expect(504, "deadline-exceeded");
        }
        assertThat(app.calls(id)).hasSize(1);
        assertThat(app.service.log().substring(logged)).doesNotContain(" ERROR ", "\tat ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"fallback", "every-guard"})
    void aFallbackRunsWhenTheBudgetEndsInTheCallee(String guard) {
        app.partner.rule(Exchange::pass);
        try (Hold gate = app.shutGate(1)) {
            // A pause of the process can use up the time that is kept for the fallback.
            Answer answer = eventually()
                    .until(
                            app.get("/guarded/call/" + guard + "?id=" + id, App.SHORT_BUDGET_MS)::send,
                            sent -> sent.status() != 504);
            assertThat(answer.expect(200).body()).isEqualTo("fallback");
        }
    }

    @ParameterizedTest
    @EnumSource
    void anyOtherFailureOfTheCalleeReachesTheCodeAsItAlwaysDid(Build build) {
        App either = App.of(build);
        either.partner.rule(call -> call.answer(503, "{}"));
        assertThat(either.get("/plain/CALL?id=" + id).send().expect(500).body()).doesNotContain("deadline-exceeded");
    }

    @Test
    void aCallThatTheCodeHasCancelledDoesNotTakeTheStopsFailure() {
        Stop.HANG_UP.request("/partner/" + id + "/dropped", () -> app.awaitEntry(id, "paused"));

        app.resume(id);

        app.awaitEntry(id, "request ended");
        assertThat(app.journal(id)).contains("request cancelled");
    }

    @Test
    void aBudgetThatEndsInACallDuringAuthenticationIsA504() {
        app.partner.rule(held -> {});
        String login = Base64.getEncoder().encodeToString("newcomer:password".getBytes(StandardCharsets.UTF_8));

        app.get("/plain/CALL?id=" + id, App.SHORT_BUDGET_MS)
                .header("Authorization", "Basic " + login)
                .send()
                .expect(504, "deadline-exceeded");
    }
}
