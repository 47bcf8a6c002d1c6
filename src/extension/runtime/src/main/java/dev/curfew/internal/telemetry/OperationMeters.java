package dev.curfew.internal.telemetry;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Criticality;
import dev.curfew.deadline.Mode;
import dev.curfew.problem.Problem;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleConsumer;
import java.util.function.LongConsumer;
import java.util.function.ToDoubleFunction;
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

    /** What the settings say now. The limit is the one that it has when it is enforced. */
    public record InForce(
            Mode mode,
            Criticality criticality,
            @Nullable Long limitMs,
            @Nullable Duration p99) {}

    /** An alert's rate needs these at zero before their first event. */
    private record Observed(Runnable expiries, Runnable hangUps, Runnable badHeaders, DoubleConsumer wastedSeconds) {}

    final String name;
    final LongAdder wouldStop = new LongAdder();
    final LongAdder wastedNanos = new LongAdder();
    volatile InForce inForce = new InForce(Mode.ENFORCE, Criticality.NORMAL, null, null);
    private @Nullable Observed observed;
    private final Set<String> gauges = new HashSet<>();
    final LatencyWindow window = new LatencyWindow();

    private final Meters meters;
    private final Map<Series, LongConsumer> durations = new ConcurrentHashMap<>();
    private final Map<String, Runnable> expiries = new ConcurrentHashMap<>();
    private final Map<String, Runnable> refusals = new ConcurrentHashMap<>();
    private volatile @Nullable LongConsumer budgets;

    public OperationMeters(String name, Meters meters) {
        this.name = name;
        this.meters = meters;
    }

    public synchronized void show(InForce next) {
        InForce before = inForce;
        inForce = next;
        if (next.mode() != before.mode() || !Objects.equals(next.limitMs(), before.limitMs())) {
            window.forgetIfCutShort();
        }
        gauge("curfew.mode", now -> switch (now.mode()) {
            case OFF -> 0;
            case OBSERVE -> 1;
            case ENFORCE -> 2;
        });
        gauge("curfew.limit.seconds", now -> now.limitMs() == null ? Double.NaN : now.limitMs() / 1000.0);
        gauge(
                "curfew.p99.setting.seconds",
                now -> now.p99() == null ? Double.NaN : now.p99().toMillis() / 1000.0);
        if (next.mode() == Mode.OBSERVE) {
            observed();
        }
    }

    private synchronized Observed observed() {
        if (observed == null) {
            observed = new Observed(
                    meters.counter("curfew.would.stop", "operation", name, "reason", "deadline-exceeded"),
                    meters.counter("curfew.would.stop", "operation", name, "reason", "caller-gone"),
                    meters.counter("curfew.would.stop", "operation", name, "reason", "invalid-request"),
                    meters.sum("curfew.wasted.seconds", "operation", name));
        }
        return observed;
    }

    /** It exists from its first value on. */
    private void gauge(String meter, ToDoubleFunction<InForce> value) {
        if (!Double.isNaN(value.applyAsDouble(inForce)) && gauges.add(meter)) {
            meters.gauge(meter, () -> value.applyAsDouble(inForce), "operation", name);
        }
    }

    public void recordWouldStop(boolean expired) {
        Observed counters = observed();
        (expired ? counters.expiries() : counters.hangUps()).run();
        wouldStop.increment();
    }

    /** Its timeout header is malformed, for which {@code enforce} answers 400. */
    public void recordWouldRefuse() {
        observed().badHeaders().run();
        wouldStop.increment();
    }

    public void recordWaste(long nanos) {
        observed().wastedSeconds().accept(nanos / 1e9);
        wastedNanos.add(nanos);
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
