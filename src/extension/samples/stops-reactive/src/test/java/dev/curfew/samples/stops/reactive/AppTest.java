package dev.curfew.samples.stops.reactive;

import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.extension.ExtendWith;

/** Gives each test an id, under which the shared services keep its rows, calls and journal. */
@ExtendWith(SharedApps.class)
abstract class AppTest {
    /** How long a test watches for something that must not happen. */
    static final Duration A_WHILE = Duration.ofMillis(500);

    final String id = UUID.randomUUID().toString();

    /** Stops a request while it waits, and sees to it that the wait ends. */
    void stopDuring(Waits.Kind wait, Stop stop, String path) {
        try (var obstacle = new Obstacle(stop.app(), wait, id)) {
            stop.request(path + "/" + wait + "?id=" + id, obstacle::awaitReached);
            obstacle.endAfter(stop);
        }
    }
}
