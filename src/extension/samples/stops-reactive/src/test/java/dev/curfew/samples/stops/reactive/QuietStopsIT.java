package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Wire;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class QuietStopsIT extends AppTest {
    private static void assertNoErrorSince(App app, int logged) {
        eventually()
                .during(A_WHILE)
                .failFast(() -> assertThat(app.service.log().substring(logged)).doesNotContain(" ERROR ", "\tat "))
                .until(() -> true);
    }

    @ParameterizedTest
    @EnumSource
    void leavingARelayedEventStreamLogsNoError(Build build) {
        App app = App.of(build);
        int logged = app.service.log().length();
        try (Wire caller = app.get("/events/relay?id=" + id).open()) {
            app.awaitEntry(id, "relayed");
        }
        app.awaitEntry(id, "source ended");
        assertNoErrorSince(app, logged);
    }

    @ParameterizedTest
    @CsvSource({"QUERY, HANG_UP", "QUERY, EXPIRY", "CALL, HANG_UP", "TIMER, HANG_UP"})
    void aStoppedPanacheTransactionLogsNoError(Waits.Kind wait, Stop stop) {
        App app = stop.app();
        int logged = app.service.log().length();
        stopDuring(wait, stop, "/transaction/strict-panache");
        app.awaitEntry(id, "request ended");
        app.awaitNoTransaction();
        assertNoErrorSince(app, logged);
        assertThat(app.notes(id)).isZero();
    }
}
