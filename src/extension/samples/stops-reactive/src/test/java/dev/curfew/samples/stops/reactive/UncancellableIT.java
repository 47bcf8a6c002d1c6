package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;

import dev.curfew.testing.Wire;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UncancellableIT extends AppTest {
    private final String path = "/plain/QUERY/uncancellable?id=" + id;

    @ParameterizedTest
    @EnumSource
    void aHangUpStopsNothing(Build build) {
        App app = App.of(build);
        try (var obstacle = new Obstacle(app, Waits.Kind.QUERY, id)) {
            try (Wire caller = app.get(path).open()) {
                obstacle.awaitReached();
            }
            eventually().during(A_WHILE).until(obstacle::isWaitedFor);
        }
        app.awaitEntry(id, "request succeeded");
    }

    @Test
    void theDeadlineStopsItEvenAfterAHangUp() {
        App app = App.of(Build.CURFEW);
        try (var obstacle = new Obstacle(app, Waits.Kind.QUERY, id)) {
            try (Wire caller = app.get(path, App.SHORT_BUDGET_MS).open()) {
                obstacle.awaitReached();
            }
            app.awaitEntry(id, "request failed");
        }
    }
}
