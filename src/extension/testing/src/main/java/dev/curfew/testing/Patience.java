package dev.curfew.testing;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** How long a test waits. Work that a test expects to be stopped must take longer than this when left alone. */
public final class Patience {
    private Patience() {}

    public static ConditionFactory eventually() {
        return Awaitility.await().atMost(Duration.ofSeconds(20)).pollInterval(Duration.ofMillis(25));
    }
}
