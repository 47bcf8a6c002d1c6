package dev.curfew.internal.scope;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.Mode;
import dev.curfew.internal.config.DatabaseConfig;
import dev.curfew.internal.config.DeadlineConfig;
import dev.curfew.internal.config.LiveSettings;
import dev.curfew.internal.config.Tuning;
import dev.curfew.internal.config.Tunings;
import dev.curfew.internal.telemetry.MeasuredOperations;
import dev.curfew.internal.telemetry.OperationMeters;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.Vertx;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Every operation that the application has, as the settings now describe it. */
@Singleton
public final class Operations {
    /** The least limit while the process warms up. */
    private static final long COLD_LIMIT_MS = 2000;

    /** Which limits an operation takes, from the most to none. */
    public enum Takes {
        ANY_LIMIT,
        OWN_LIMIT,
        NO_LIMIT
    }

    private record Declaration(Tuning annotated, Takes takes) {}

    private final DeadlineConfig settings;
    private final DatabaseConfig database;
    private final LiveSettings live;
    private final MeasuredOperations measured;
    private final Map<String, Operation> byName = new ConcurrentHashMap<>();
    private final Map<String, String> aliases = new ConcurrentHashMap<>();

    // These are written under this object's lock.
    private final Map<String, Declaration> declarations = new TreeMap<>();
    private final List<Runnable> listeners = new ArrayList<>();
    private Set<String> tunable = Set.of();
    private volatile Tunings tunings;
    private volatile boolean cold;
    private volatile boolean ranked;

    Operations(DeadlineConfig settings, DatabaseConfig database, LiveSettings live, MeasuredOperations measured) {
        this.settings = settings;
        this.database = database;
        this.live = live;
        this.measured = measured;
        this.tunings = live.atStart();
        this.cold = settings.warmUp().filter(time -> !time.isZero()).isPresent();
    }

    /** Whether any operation has a class of its own. If none has, work with no deadline need not pass our queues. */
    public boolean areRanked() {
        return ranked;
    }

    /** Whether the whole service is, which overrules every operation. */
    public boolean areOff() {
        return tunings.isOff();
    }

    /**
     * Adds one, or adds to what is known of it: several methods may share a name, if none would get another's annotation by that.
     *
     * @param annotated the members of its {@link Deadline}
     */
    public synchronized Operation declare(String name, Map<String, String> annotated, Takes takes) {
        declarations.merge(name, new Declaration(Tuning.parse(annotated, member -> member), takes), (first, next) -> {
            if (!first.annotated().equals(next.annotated())) {
                throw new ConfigurationException("Several methods are the operation " + name
                        + ", but they differ in their @Deadline. Give one of them, or its class, a @Deadline(name).");
            }
            return first.takes().compareTo(takes) <= 0 ? first : next;
        });
        return update(name);
    }

    /** Declares it if nobody has. */
    public Operation named(String name) {
        Operation known = byName.get(name);
        return known != null ? known : declare(name, Map.of(), Takes.ANY_LIMIT);
    }

    /** For a gRPC method, which is looked up by the name that it would have had without its annotation. */
    public void alias(String derived, String name) {
        aliases.put(derived, name);
    }

    /** Null unless it has been declared. */
    public @Nullable Operation findDerived(String derived) {
        String name = aliases.get(derived);
        return name == null ? null : byName.get(name);
    }

    /** Stands for work that belongs to no operation. It has the service's mode and limit. */
    public Operation none() {
        return describe("none", tunings.of("none", Tuning.NONE, true));
    }

    /** In the order of their names. */
    public synchronized Map<String, Operation> all() {
        return new TreeMap<>(byName);
    }

    /** From the first call on, the operation has its meters and its entry in {@code /q/timeouts}. */
    public OperationMeters meters(Operation operation) {
        OperationMeters known = measured.find(operation.name());
        if (known != null) {
            return known;
        }
        synchronized (this) {
            OperationMeters made = measured.of(operation.name());
            update(operation.name());
            return made;
        }
    }

    /** Runs the action now, and after each change. */
    public synchronized void follow(Runnable action) {
        listeners.add(action);
        action.run();
    }

    /** Lower case with dashes, so that every name can be written as an environment variable. */
    public static String spell(String name) {
        return name.replaceAll("(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+", "-").toLowerCase(Locale.ROOT);
    }

    private Operation update(String name) {
        Declaration declared = declarations.getOrDefault(name, new Declaration(Tuning.NONE, Takes.ANY_LIMIT));
        Tuning given = tunings.of(name, declared.annotated(), declared.takes() == Takes.ANY_LIMIT);
        Tuning tuning = declared.takes() == Takes.NO_LIMIT ? given.withoutLimit() : given;
        Operation operation = describe(name, tuning);
        byName.put(name, operation);
        if (operation.criticality() != tunings.service().criticality() && operation.takesTurns()) {
            ranked = true;
        }
        OperationMeters meters = measured.find(name);
        if (meters != null) {
            long limitMs = operation.enforcedLimitMs();
            meters.show(new OperationMeters.InForce(
                    operation.mode(), operation.criticality(), limitMs == Budget.NONE ? null : limitMs, tuning.p99()));
        }
        return operation;
    }

    private Operation describe(String name, Tuning tuning) {
        long limitMs = Budget.NONE;
        if (tuning.limit() != null) {
            limitMs = tuning.limit().toMillis();
        } else if (tuning.p99() != null) {
            limitMs = Budget.limit(
                    tuning.p99().toMillis(),
                    settings.p99Multiplier(),
                    settings.networkRtt().toMillis());
        }
        var ownMax = Optional.ofNullable(settings.operations().get(name))
                .flatMap(DeadlineConfig.PerOperation::maxStatementTime);
        return new Operation(
                name,
                requireNonNull(tuning.mode()),
                cold ? Math.max(limitMs, COLD_LIMIT_MS) : limitMs,
                ownMax.or(database::maxStatementTime).map(Duration::toMillis).orElse(Budget.NONE),
                settings.cleanUp().toMillis(),
                ownMax.isPresent()
                        ? "curfew.operations." + name + ".max-statement-time"
                        : "curfew.db.max-statement-time",
                requireNonNull(tuning.criticality()),
                settings.trustsCallers(),
                tuning.mode() == Mode.ENFORCE || tunings.service().mode() == Mode.ENFORCE);
    }

    /** Runs after the application's own observers, which declare its jobs. */
    synchronized void start(@Observes @Priority(Integer.MAX_VALUE) StartupEvent start, Vertx vertx) {
        tunable = new TreeSet<>(declarations.keySet()); // A file that named a later one would stop the next start.
        retune(tunings);
        live.watch(this::retune);
        if (cold) {
            vertx.setTimer(Math.max(1, settings.warmUp().orElseThrow().toMillis()), timer -> warm());
        }
    }

    private synchronized void warm() {
        cold = false;
        retune(tunings);
    }

    private synchronized void retune(Tunings next) {
        for (String name : next.operations().keySet()) {
            if (!tunable.contains(name)) {
                throw new ConfigurationException("curfew.operations.%s names no operation. These exist: %s."
                        .formatted(name, String.join(", ", tunable)));
            }
        }
        tunings = next;
        ranked = false;
        declarations.keySet().forEach(this::update);
        listeners.forEach(Runnable::run);
        Announcements.limits(all().values(), cold);
    }
}
