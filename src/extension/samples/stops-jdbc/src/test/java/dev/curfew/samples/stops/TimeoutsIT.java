package dev.curfew.samples.stops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Http;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The timeouts on a connection follow the budget of its present user. */
class TimeoutsIT extends SharedSamples {
    @ParameterizedTest
    @CsvSource({
        "curfew, false, false",
        "curfew, true, false",
        "curfew, false, true",
        "stock, false, false",
        "stock, true, false",
        "stock, false, true"
    })
    void puttingBackTheShownTimeoutDoesNotAffectLaterCallers(Sample sample, boolean transaction, boolean functions) {
        sample.get("/session/wipe").send().expect(204);
        try {
            sample.job("/timeouts/put-back?db=single&transaction=" + transaction + "&functions=" + functions)
                    .within(5000)
                    .send()
                    .expect(204);
            assertThat(timeouts(sample.get("/timeouts?db=single")).get(0))
                    .matches(ms -> ms == 0 || ms > 20_000, "none, or the later caller's own");
            assertThat(timeouts(sample.service.http().get("/timeouts?db=single"))
                            .get(0))
                    .isZero();
        } finally {
            sample.get("/session/wipe").send();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void statementsHaveATimeoutThoughAPoolInterceptorResetsIt(boolean transaction) {
        for (int use = 0; use < 3; use++) {
            assertThat(timeouts(Sample.curfew().get("/timeouts?db=wiped&transaction=" + transaction))
                            .get(0))
                    .isBetween(1, Stop.LONG_MS * 11 / 10);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"single", "pooled"})
    void theTimeoutOfAnIdleTransactionIsAboutASecondAboveTheBudget(String db) {
        List<Integer> timeouts = timeouts(
                Sample.curfew().job("/timeouts?transaction=true&db=" + db).within(3050));
        assertThat(timeouts.get(0)).isBetween(1, 3300);
        assertThat(timeouts.get(1) - timeouts.get(0)).isBetween(600, 1400);
    }

    /** The statement's and the idle transaction's. */
    private static List<Integer> timeouts(Http.Request request) {
        return Stream.of(request.send().expect(200).body().split(" "))
                .map(Integer::valueOf)
                .toList();
    }
}
