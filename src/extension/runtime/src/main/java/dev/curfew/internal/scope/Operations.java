package dev.curfew.internal.scope;

import dev.curfew.deadline.Criticality;
import dev.curfew.deadline.Deadline;
import dev.curfew.internal.config.DatabaseConfig;
import dev.curfew.internal.config.DeadlineConfig;
import dev.curfew.internal.telemetry.MeasuredOperations;
import dev.curfew.internal.telemetry.OperationMeters;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Every operation that the application has, with its limit. */
@Singleton
public final class Operations {
    private static final Logger LOG = Logger.getLogger(Operations.class);
    private static final long HIGH_LIMIT_MS = 2000;

    private final DeadlineConfig settings;
    private final DatabaseConfig database;
    private final MeasuredOperations measured;
    private final Map<String, Operation> byName = new ConcurrentSkipListMap<>();

    private final Map<String, Criticality> annotated = new ConcurrentHashMap<>();
    private volatile boolean ranked;

    Operations(DeadlineConfig settings, DatabaseConfig database, MeasuredOperations measured) {
        this.settings = settings;
        this.database = database;
        this.measured = measured;
    }

    /** Takes what {@link Deadline} says of an operation, before that is declared. */
    public void annotate(String name, Criticality criticality) {
        annotated.put(name, criticality);
    }

    /** Whether any operation has a class of its own. If none has, work with no deadline need not pass our queues. */
    public boolean areRanked() {
        return ranked;
    }

    /** Declares an operation, or returns the one that already has this name. */
    public Operation named(String name) {
        return byName.computeIfAbsent(name, unknown -> describe(name, settings.p99()));
    }

    /** Like {@link #named}, for one that has a limit only if it has a p99 of its own. */
    public Operation namedWithoutDefault(String name) {
        return byName.computeIfAbsent(name, unknown -> describe(name, Optional.empty()));
    }

    /** Stands for work that belongs to no operation. It has the default limit. */
    public Operation none() {
        return describe("none", settings.p99());
    }

    /** Null unless it has been declared. */
    public @Nullable Operation find(String name) {
        return byName.get(name);
    }

    /** From the first call on, the operation has its meters and its entry in {@code /q/timeouts}. */
    public OperationMeters meters(Operation operation) {
        return measured.of(operation.name(), operation.hasLimit() ? operation.limitMs() : null);
    }

    /** Lower case with dashes, so that every name can be written as an environment variable. */
    public static String spell(String name) {
        return name.replaceAll("(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+", "-").toLowerCase(Locale.ROOT);
    }

    private Operation describe(String name, Optional<Duration> defaultP99) {
        var own = Optional.ofNullable(settings.operations().get(name));
        long limitMs = own.flatMap(DeadlineConfig.PerOperation::p99)
                .or(() -> defaultP99)
                .map(p99 -> Budget.limit(
                        p99.toMillis(),
                        settings.p99Multiplier(),
                        settings.networkRtt().toMillis()))
                .orElse(Budget.NONE);
        Criticality criticality = own.flatMap(DeadlineConfig.PerOperation::criticality)
                .orElse(annotated.getOrDefault(name, settings.criticality()));
        if (criticality != settings.criticality()) {
            ranked = true;
        }
        var ownMax = own.flatMap(DeadlineConfig.PerOperation::maxStatementTime);
        return new Operation(
                name,
                limitMs,
                ownMax.or(database::maxStatementTime).map(Duration::toMillis).orElse(Budget.NONE),
                settings.cleanUp().toMillis(),
                ownMax.isPresent()
                        ? "curfew.operations." + name + ".max-statement-time"
                        : "curfew.db.max-statement-time",
                criticality,
                settings.trustsCallers());
    }

    /** Runs after the application's own observers, which declare its jobs. */
    void announce(@Observes @Priority(Integer.MAX_VALUE) StartupEvent start) {
        for (String name : settings.operations().keySet()) {
            if (!byName.containsKey(name)) {
                throw new ConfigurationException("curfew.operations.%s names no operation. These exist: %s."
                        .formatted(name, String.join(", ", byName.keySet())));
            }
        }
        for (Operation operation : byName.values()) {
            String limit = "Operation " + operation.name() + " has a limit of " + operation.limitMs() + " ms";
            if (operation.hasLimit() && operation.limitMs() > HIGH_LIMIT_MS) {
                LOG.warn(limit + ", which is above 2 s: stuck work will hold its connection that long");
            } else if (operation.hasLimit()) {
                LOG.info(limit);
            }
        }
    }
}
