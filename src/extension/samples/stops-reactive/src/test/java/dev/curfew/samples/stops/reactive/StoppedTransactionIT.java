package dev.curfew.samples.stops.reactive;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoppedTransactionIT extends AppTest {
    @ParameterizedTest
    @CsvSource({
        "pool, QUERY, HANG_UP",
        "pool, CALL, HANG_UP",
        "pool, TIMER, HANG_UP",
        "pool, TIMER, EXPIRY",
        "by-hand, QUERY, HANG_UP",
        "by-hand, CALL, HANG_UP",
        "by-hand, TIMER, HANG_UP",
        "panache, QUERY, HANG_UP",
        "panache, QUERY, EXPIRY",
        "panache, CALL, HANG_UP",
        "panache, TIMER, HANG_UP"
    })
    void itCommitsNothingThoughTheCodeSwallowsTheFailure(String style, Waits.Kind wait, Stop stop) {
        App app = stop.app();
        stopDuring(wait, stop, "/transaction/" + style);
        app.awaitEntry(id, "work ended");
        app.awaitNoTransaction();
        assertThat(app.notes(id)).isZero();
    }

    @ParameterizedTest
    @CsvSource({"pool, CURFEW", "pool, STOCK", "by-hand, CURFEW", "by-hand, STOCK", "panache, CURFEW", "panache, STOCK"
    })
    void theSameCodeCommitsWhenItsCallFailsInTime(String style, Build build) {
        App app = App.of(build);
        app.partner.rule(call -> call.answer(500, "{}"));
        app.get("/transaction/" + style + "/CALL?id=" + id).send().expect(204);
        assertThat(app.notes(id)).isEqualTo(2);
    }
}
