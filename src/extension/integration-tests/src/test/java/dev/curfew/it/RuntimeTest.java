package dev.curfew.probe;

import static dev.curfew.testing.Patience.eventually;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import jakarta.inject.Inject;
import org.junit.jupiter.api.AfterEach;

/** A test of the runtime through {@link ProbeResource}. Each must leave every connection idle and back in the pool. */
public abstract class RuntimeTest {
    @Inject
    protected MeterRegistry metrics;

    @AfterEach
    void leavesEveryConnectionIdle() {
        Rig.NETWORK.rule((link, toServer, chunk) -> {});
        eventually().until(() -> Rig.DB.backends("state <> 'idle'").isEmpty());
        eventually().until(() -> connections("idle") == Rig.POOL && connections("busy") == 0);
    }

    protected double connections(String state) {
        return metrics.get("curfew.db.connections").tag("state", state).gauge().value();
    }

    protected long requests(String... tags) {
        return metrics.find("curfew.requests").tags(tags).timers().stream()
                .mapToLong(Timer::count)
                .sum();
    }

    protected double count(String counter, String... tags) {
        return metrics.find(counter).tags(tags).counters().stream()
                .mapToDouble(Counter::count)
                .sum();
    }
}
