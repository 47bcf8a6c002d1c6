package dev.curfew.inbound;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Operation;
import dev.curfew.problem.Problem;
import dev.curfew.telemetry.LatencyWindow;
import dev.curfew.telemetry.Meters;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The measurements of one operation's requests. */
public final class OperationMeters {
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
    private final Meters meters;
    private final LongConsumer budgets;
    private final Map<Result, LongConsumer> durations = new ConcurrentHashMap<>();
    private final Map<String, Runnable> expiries = new ConcurrentHashMap<>();
    private final Map<String, Runnable> refusals = new ConcurrentHashMap<>();

    OperationMeters(Operation operation, Meters meters) {
        this.operation = operation;
        this.meters = meters;
        budgets = meters.timer("curfew.budget", Meters.Buckets.COARSE, "operation", operation.name());
    }

    public Operation operation() {
        return operation;
    }

    public void record(int status, boolean replayed, @Nullable Problem problem, long budgetMs, long nanos) {
        Kind kind = replayed ? Kind.REPLAY : status < 400 ? Kind.WORK : Kind.OTHER;
        if (problem != null && problem.member("limitedBy") instanceof String by) {
            String stage = String.valueOf(problem.member("stage"));
            expiries.computeIfAbsent(
                            stage + by,
                            first -> meters.counter(
                                    "curfew.expired", "operation", operation.name(), "stage", stage, "limited_by", by))
                    .run();
            kind = by.equals("limit") ? Kind.CUT_SHORT : kind;
        }
        if (status == 503 && problem != null && problem.member("reason") instanceof String reason) {
            refusals.computeIfAbsent(
                            reason,
                            first -> meters.counter("curfew.refusals", "operation", operation.name(), "reason", reason))
                    .run();
        }
        if (kind == Kind.WORK || kind == Kind.CUT_SHORT) {
            window.record(nanos, kind == Kind.CUT_SHORT);
        }
        if (budgetMs != Budget.NONE) {
            budgets.accept(MILLISECONDS.toNanos(budgetMs));
        }
        durations.computeIfAbsent(new Result(status, kind), this::newTimer).accept(nanos);
    }

    private LongConsumer newTimer(Result result) {
        String status = Integer.toString(result.status());
        return meters.timer(
                "curfew.requests",
                Meters.Buckets.FINE,
                "operation",
                operation.name(),
                "status",
                status,
                "kind",
                result.kind().label);
    }
}
