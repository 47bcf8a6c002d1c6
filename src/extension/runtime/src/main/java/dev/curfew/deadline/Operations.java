package dev.curfew.deadline;

import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jboss.logging.Logger;

/** Every operation that the application has, with its limit. */
@Singleton
public final class Operations {
    private static final Logger LOG = Logger.getLogger(Operations.class);
    private static final long HIGH_LIMIT_MS = 2000;

    private final DeadlineSettings settings;
    private final Map<String, Operation> byName = new ConcurrentSkipListMap<>();

    Operations(DeadlineSettings settings) {
        this.settings = settings;
    }

    /** Declares an operation, or returns the one that already has this name. */
    public Operation named(String name) {
        return byName.computeIfAbsent(name, unknown -> {
            var own = settings.operations().get(name);
            long p99Ms = (own == null ? settings.p99() : own.p99()).toMillis();
            long roundTripMs = settings.networkRtt().toMillis();
            return new Operation(name, Budget.limit(p99Ms, settings.p99Multiplier(), roundTripMs));
        });
    }

    /** Runs after the application's own observers, which declare its jobs. */
    void announce(@Observes @Priority(Integer.MAX_VALUE) StartupEvent start) {
        for (String name : settings.operations().keySet()) {
            if (!byName.containsKey(name)) {
                throw new ConfigurationException("curfew.operations.%s.p99 names no operation. These exist: %s."
                        .formatted(name, String.join(", ", byName.keySet())));
            }
        }
        for (Operation operation : byName.values()) {
            boolean high = operation.limitMs() > HIGH_LIMIT_MS;
            LOG.logf(
                    high ? Logger.Level.WARN : Logger.Level.INFO,
                    "Operation %s has a limit of %d ms%s",
                    operation.name(),
                    operation.limitMs(),
                    high ? ", which is above 2 s: stuck work will hold its connection that long" : "");
        }
    }
}
