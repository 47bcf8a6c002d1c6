package dev.curfew.internal.scope;

import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/** The lines in which Curfew says what it does, and what it does not. */
@Singleton
public final class Announcements {
    private static final Logger LOG = Logger.getLogger("dev.curfew");

    private final Set<String> uncovered = new ConcurrentSkipListSet<>();

    /** Call it before the start has ended. */
    public void doesNotCover(String what) {
        uncovered.add(what);
    }

    void start(@Observes @Priority(Integer.MAX_VALUE) StartupEvent start) {
        if (!uncovered.isEmpty()) {
            LOG.info("Curfew does not cover, and so does not stop: " + String.join(", ", uncovered));
        }
    }

    static void limits(Collection<Operation> operations, boolean cold) {
        Map<String, String> names = operations.stream()
                .collect(Collectors.groupingBy(
                        Announcements::state,
                        TreeMap::new,
                        Collectors.mapping(Operation::name, Collectors.joining(", "))));
        LOG.info((cold ? "Limits while warming up: " : "Limits: ")
                + names.entrySet().stream()
                        .map(group -> group.getKey() + " for " + group.getValue())
                        .collect(Collectors.joining("; ")));
    }

    private static String state(Operation operation) {
        String limit = operation.enforcedLimitMs() == Budget.NONE ? "none" : operation.enforcedLimitMs() + " ms";
        return switch (operation.mode()) {
            case ENFORCE -> limit;
            case OBSERVE -> limit + ", only observed,";
            case OFF -> "Curfew is off";
        };
    }
}
