package dev.curfew.samples.stops;

import static dev.curfew.testing.Patience.eventually;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** For showing that something does not happen. */
final class Meanwhile {
    private Meanwhile() {}

    static void holds(Duration time, String what, BooleanSupplier condition) {
        eventually()
                .pollInterval(Duration.ofMillis(100))
                .failFast("No longer true: " + what, () -> !condition.getAsBoolean())
                .during(time)
                .until(() -> true);
    }
}
