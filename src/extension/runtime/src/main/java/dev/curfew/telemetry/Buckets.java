package dev.curfew.deadline;

import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.stream.LongStream;

/** The histogram bounds of the runtime's timers. */
public final class Buckets {
    private Buckets() {}

    /** Close enough together to read a p99 from. */
    public static Timer.Builder fine(String name) {
        return timer(
                name, 1, 2, 5, 10, 20, 35, 50, 75, 100, 150, 200, 300, 400, 600, 800, 1200, 1600, 2000, 3000, 5000,
                10_000);
    }

    public static Timer.Builder coarse(String name) {
        return timer(name, 1, 5, 20, 50, 100, 250, 500, 1000, 2000, 5000);
    }

    private static Timer.Builder timer(String name, long... millis) {
        return Timer.builder(name)
                .serviceLevelObjectives(
                        LongStream.of(millis).mapToObj(Duration::ofMillis).toArray(Duration[]::new));
    }
}
