package dev.curfew.internal.telemetry;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.problem.Problem;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The measurements of one operation's requests and background runs. */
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

    private record Series(String meter, int status, Kind kind) {}

    final String name;
    final @Nullable Long limitMs;
    final LatencyWindow window = new LatencyWindow();

    private final Meters meters;
    private final Map<Series, LongConsumer> durations = new ConcurrentHashMap<>();
    private final Map<String, Runnable> expiries = new ConcurrentHashMap<>();
    private final Map<String, Runnable> refusals = new ConcurrentHashMap<>();
    private volatile @Nullable LongConsumer budgets;

    public OperationMeters(String name, @Nullable Long limitMs, Meters meters) {
        this.name = name;
        this.limitMs = limitMs;
        this.meters = meters;
        if (limitMs != null) {
            meters.gauge("curfew.limit.seconds", () -> limitMs / 1000.0, "operation", name);
        }
    }

    /** For a request that had a budget. */
    public void recordBudget(long millis) {
        LongConsumer timer = budgets;
        if (timer == null) {
            timer = meters.timer("curfew.budget", Meters.Buckets.COARSE, "operation", name);
            budgets = timer;
        }
        timer.accept(MILLISECONDS.toNanos(millis));
    }

    public void recordRequest(int status, boolean replayed, @Nullable Problem problem, long nanos) {
        record("curfew.requests", status, replayed, problem, nanos);
    }

    /** Runs have a meter of their own, or a job that polls would water down the share of requests that fail. */
    public void recordRun(int status, @Nullable Problem problem, long nanos) {
        record("curfew.jobs", status, false, problem, nanos);
    }

    private void record(String meter, int status, boolean replayed, @Nullable Problem problem, long nanos) {
        Kind kind = replayed ? Kind.REPLAY : status < 400 ? Kind.WORK : Kind.OTHER;
        if (problem != null && problem.member("limitedBy") instanceof String by) {
            String stage = String.valueOf(problem.member("stage"));
            expiries.computeIfAbsent(
                            stage + by,
                            first -> meters.counter(
                                    "curfew.expired", "operation", name, "stage", stage, "limited_by", by))
                    .run();
            kind = by.equals("limit") ? Kind.CUT_SHORT : kind;
        }
        if (status == 503 && problem != null && problem.member("reason") instanceof String reason) {
            refusals.computeIfAbsent(
                            reason, first -> meters.counter("curfew.refusals", "operation", name, "reason", reason))
                    .run();
        }
        if (kind == Kind.WORK || kind == Kind.CUT_SHORT) {
            window.record(nanos, kind == Kind.CUT_SHORT);
        }
        durations
                .computeIfAbsent(new Series(meter, status, kind), this::newTimer)
                .accept(nanos);
    }

    private LongConsumer newTimer(Series series) {
        String status = Integer.toString(series.status());
        return meters.timer(
                series.meter(), Meters.Buckets.FINE, "operation", name, "status", status, "kind", series.kind().label);
    }
}
