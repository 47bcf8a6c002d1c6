package dev.curfew.samples.stops.reactive;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SynchronousStandbyIT extends AppTest {
    private static final List<String> WRITES = List.of("call", "do", "insert");

    @ParameterizedTest
    @EnumSource
    void aCommitStaysInvisibleUntilTheStandbyHasIt(Stop stop) {
        App app = stop.app(Route.SYNCHRONOUS_STANDBY);
        Replicated.STANDBY.stop();
        try {
            stopAll(app, stop, WRITES.size());
            eventually().during(Duration.ofSeconds(1)).untilAsserted(() -> {
                assertThat(app.notes(id)).as("visible rows").isZero();
                assertThat(app.db.backends("wait_event = 'SyncRep'")).hasSameSizeAs(WRITES);
            });
        } finally {
            Replicated.STANDBY.start();
        }
        eventually().until(() -> app.notes(id) == WRITES.size());
    }

    /** Each write is begun before any is stopped, so that all wait for the standby together. */
    private void stopAll(App app, Stop stop, int writes) {
        stop.request(app, "/statement/" + WRITES.get(writes - 1) + "?id=" + id, () -> {
            if (writes > 1) {
                stopAll(app, stop, writes - 1);
            } else {
                eventually()
                        .until(() -> app.db.backends("wait_event = 'SyncRep'").size() == WRITES.size());
            }
        });
    }
}
