package dev.curfew.samples.stops.reactive;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The service on the direct route has 4 s for clean-up, and the others have the default of 1 s. */
class CleanUpTimeIT extends AppTest {
    private void stopAndAwaitTheEnd(App app, Stop stop, String cleanUp) {
        try (var obstacle = new Obstacle(app, Waits.Kind.QUERY, id)) {
            stop.request(app, cleanUp + "id=" + id, obstacle::awaitReached);
            app.awaitEntry(id, "request ended");
        }
        app.awaitNoTransaction();
    }

    @Test
    void theSettingGivesCleanUpMoreTime() {
        App app = App.of(Build.CURFEW);
        stopAndAwaitTheEnd(app, Stop.HANG_UP, "/claim/slow-clean-up?seconds=1.5&");
        assertThat(app.notes(id)).as("still taken").isZero();
    }

    @Test
    void aStatementThatOutlastsTheDefaultTimeIsStopped() {
        App app = App.of(Build.CURFEW, Route.TRANSACTION_POOLER);
        stopAndAwaitTheEnd(app, Stop.HANG_UP, "/claim/slow-clean-up?seconds=3.5&");
        assertThat(app.notes(id)).as("still taken").isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"HANG_UP", "EXPIRY"})
    void beyondThatTimeTheUniIsCancelled(Stop stop) {
        App app = stop.app();
        stopAndAwaitTheEnd(app, stop, "/claim/endless-clean-up?");
        assertThat(app.journal(id)).containsSubsequence("paused", "request cancelled");
    }
}
