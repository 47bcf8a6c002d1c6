package dev.curfew.deadline;

import dev.curfew.problem.Problem;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jboss.logging.Logger;

/** Internal: every operation that the application has, with its limit. */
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

    /** Lower case with dashes, so that every name can be written as an environment variable. */
    public static String spell(String name) {
        return name.replaceAll("(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+", "-").toLowerCase(Locale.ROOT);
    }

    private Operation describe(String name, Optional<Duration> defaultP99) {
        var own = Optional.ofNullable(settings.operations().get(name));
        long limitMs = own.flatMap(DeadlineSettings.PerOperation::p99)
                .or(() -> defaultP99)
                .map(p99 -> Budget.limit(
                        p99.toMillis(),
                        settings.p99Multiplier(),
                        settings.networkRtt().toMillis()))
                .orElse(Budget.NONE);
        var maxStatement =
                own.flatMap(DeadlineSettings.PerOperation::maxStatementTime).or(settings::maxStatementTime);
        return new Operation(
                name,
                limitMs,
                maxStatement.map(Duration::toMillis).orElse(Budget.NONE),
                settings.cleanUp().toMillis());
    }

    /** The 504 for a statement that reached the operation's longest, with budget to spare. */
    public Problem statementTooLong(Scope scope) {
        String name = scope.operation().name();
        var own = settings.operations().get(name);
        String setting = own != null && own.maxStatementTime().isPresent()
                ? "curfew.operations." + name + ".max-statement-time"
                : "curfew.db.max-statement-time";
        String reached = setting + " of " + scope.operation().maxStatementMs() + " ms";
        return scope.own(new Budget(scope.budget().millis(), false)
                .exceeded(Stage.DATABASE, "A statement reached " + reached + ".")
                .because("SQLSTATE 57014 at " + reached));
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
