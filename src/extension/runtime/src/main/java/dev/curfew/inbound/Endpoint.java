package dev.curfew.inbound;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.deadline.Buckets;
import dev.curfew.deadline.Operation;
import dev.curfew.problem.Problem;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One operation that callers can reach, and the measurements of its requests. */
final class Endpoint {
    /** The first two are real work, and what a p99 is taken from. */
    private enum Kind {
        WORK("work"),
        CUT_SHORT("cut-short"),
        REPLAY("replay"),
        OTHER("other");

        final String label;

        Kind(String label) {
            this.label = label;
        }
    }

    private record Result(int status, Kind kind) {}

    final LatencyWindow window = new LatencyWindow();
    private final Operation operation;
    private final boolean on;
    private final MeterRegistry metrics;
    private final Timer budgets;
    private final Map<Result, Timer> durations = new ConcurrentHashMap<>();
    private final Map<String, Counter> expiries = new ConcurrentHashMap<>();

    Endpoint(Operation operation, boolean on, MeterRegistry metrics) {
        this.operation = operation;
        this.on = on;
        this.metrics = metrics;
        budgets = Buckets.coarse("curfew.budget")
                .tag("operation", operation.name())
                .register(metrics);
        if (on) {
            Gauge.builder("curfew.limit.seconds", () -> operation.limitMs() / 1000.0)
                    .tag("operation", operation.name())
                    .register(metrics);
        }
    }

    Operation operation() {
        return operation;
    }

    boolean isOn() {
        return on;
    }

    void record(int status, boolean replayed, @Nullable Problem problem, long budgetMs, long nanos) {
        Kind kind = replayed ? Kind.REPLAY : status < 400 ? Kind.WORK : Kind.OTHER;
        if (problem != null && problem.member("limitedBy") instanceof String limitedBy) {
            String stage = String.valueOf(problem.member("stage"));
            expiries.computeIfAbsent(
                            stage + limitedBy,
                            first -> metrics.counter(
                                    "curfew.expired",
                                    "operation",
                                    operation.name(),
                                    "stage",
                                    stage,
                                    "limited_by",
                                    limitedBy))
                    .increment();
            kind = limitedBy.equals("limit") ? Kind.CUT_SHORT : kind;
        }
        if (on && (kind == Kind.WORK || kind == Kind.CUT_SHORT)) {
            window.record(nanos, kind == Kind.CUT_SHORT);
        }
        budgets.record(budgetMs, MILLISECONDS);
        durations.computeIfAbsent(new Result(status, kind), this::newTimer).record(nanos, NANOSECONDS);
    }

    private Timer newTimer(Result result) {
        return Buckets.fine("curfew.requests")
                .tags(
                        "operation",
                        operation.name(),
                        "status",
                        Integer.toString(result.status()),
                        "kind",
                        result.kind().label)
                .register(metrics);
    }
}
