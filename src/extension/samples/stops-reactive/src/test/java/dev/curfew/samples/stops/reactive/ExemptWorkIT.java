package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExemptWorkIT extends AppTest {
    private final App app = App.of(Build.CURFEW);

    private void assertItRunsToItsEnd(String form, Waits.Kind wait, String place, Stop stop) {
        try (var obstacle = new Obstacle(app, wait, id)) {
            stop.request("/exempt/" + form + "/" + wait + "/" + place + "?id=" + id, obstacle::awaitReached);
            eventually()
                    .during(A_WHILE)
                    .untilAsserted(() -> assertThat(app.journal(id)).doesNotContain("work failed", "work cancelled"));
        }
        app.awaitEntry(id, "work succeeded");
    }

    @ParameterizedTest
    @CsvSource({
        "ANNOTATION, QUERY, EXPIRY",
        "ANNOTATION, QUERY, HANG_UP",
        "ANNOTATION, CALL, HANG_UP",
        "ANNOTATION, TIMER, HANG_UP",
        "UNBOUNDED, QUERY, EXPIRY",
        "UNBOUNDED, QUERY, HANG_UP",
        "UNBOUNDED, CALL, HANG_UP",
        "UNBOUNDED, TIMER, HANG_UP"
    })
    void itCommitsThoughItsCallerWasStopped(String form, Waits.Kind wait, Stop stop) {
        assertItRunsToItsEnd(form, wait, "alone", stop);
        assertThat(app.notes(id)).isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "ANNOTATION, pool-transaction, EXPIRY",
        "ANNOTATION, pool-transaction, HANG_UP",
        "ANNOTATION, panache-transaction, HANG_UP",
        "UNBOUNDED, pool-transaction, HANG_UP",
        "UNBOUNDED, panache-transaction, HANG_UP"
    })
    void aTransactionThatItJoinedRollsBackAfterwards(String form, String place, Stop stop) {
        assertItRunsToItsEnd(form, Waits.Kind.QUERY, place, stop);
        app.awaitNoTransaction();
        assertThat(app.notes(id)).isZero();
    }
}
