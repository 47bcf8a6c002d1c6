package dev.curfew.methods;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.FailureLog;
import dev.curfew.deadline.Headers;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.Stage;
import dev.curfew.deadline.Stops;
import dev.curfew.inbound.OperationMeters;
import dev.curfew.problem.Problem;
import dev.curfew.telemetry.Tracing;
import io.vertx.core.Vertx;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The scope of one run of a scheduled method, on the context that the scheduler has made for it. */
final class ScheduledRun extends Scope {
    private final OperationMeters meters;
    private final Tracing tracing;
    private final FailureLog log;

    ScheduledRun(OperationMeters meters, Tracing tracing, FailureLog log) {
        super(
                Vertx.currentContext(),
                meters.operation(),
                new Budget(meters.operation().limitMs(), false),
                Headers.requestId(null));
        this.meters = meters;
        this.tracing = tracing;
        this.log = log;
        open(Stage.HANDLER);
    }

    /** The scheduler reports a failure as it always does, but for the line in the log if that is a stop. */
    void end(@Nullable Throwable failure) {
        lifecycle().methodEnded();
        Problem ours = failure == null ? null : explain(failure);
        meters.record(
                ours != null ? ours.status() : failure == null ? 200 : 500,
                false,
                ours,
                budget().millis(),
                System.nanoTime() - startNanos());
        if (ours != null && Stops.isStopOrOverload(ours)) {
            log.log(Logger.Level.WARN, this, ours.code(), ours::summary, null);
            stop(ours);
        } else {
            finish();
        }
    }

    @Override
    protected void expired(Problem timeout) {
        stop(timeout);
    }

    @Override
    public boolean isJob() {
        return true;
    }

    @Override
    public Tracing.Span span() {
        return tracing.current();
    }
}
