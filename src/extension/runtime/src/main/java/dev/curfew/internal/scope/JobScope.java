package dev.curfew.internal.scope;

import dev.curfew.deadline.Jobs;
import dev.curfew.deadline.Mode;
import dev.curfew.deadline.Stage;
import dev.curfew.internal.telemetry.Tracing;
import dev.curfew.internal.text.Headers;
import dev.curfew.problem.Problem;
import io.vertx.core.Context;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The scope of one background run, whoever has started it. Its budget is its operation's limit. */
public final class JobScope extends AbstractScope {
    /** Who has started it, which decides who traces it and who reports its failure. */
    enum Kind {
        /** {@link Jobs#run}. */
        ONCE,
        /** {@link Jobs#every}. Most runs find nothing to do, so the trace begins only when one does. */
        REPEATED,
        /** Quarkus's scheduler, which traces it, and logs any failure but a stop. */
        SCHEDULED,
        /** A statement or call outside any scope. It is no operation, and its failure is its subscriber's to log. */
        LONE_TASK
    }

    private final JobRunner runner;
    private final Kind kind;
    private final AtomicBoolean ended = new AtomicBoolean();
    private volatile Consumer<Problem> onExpiry = timeout -> {};
    private volatile Tracing.@Nullable Span root;

    JobScope(JobRunner runner, Kind kind, Context context, Operation operation, @Nullable String requestId) {
        super(context, operation, new Budget(operation.limitMs(), false), Headers.requestId(requestId));
        this.runner = runner;
        this.kind = kind;
    }

    /** Call it on the scope's context. The action is run if the limit ends the run. */
    void begin(Consumer<Problem> whenExpired) {
        onExpiry = whenExpired;
        open(Stage.HANDLER);
        if (isJob() && operation().mode() == Mode.OBSERVE) {
            observe(runner.operations.meters(operation()), operation().enforcedLimitMs());
        }
        if (kind == Kind.ONCE) {
            span().makeCurrent();
        }
    }

    /** The run's code has ended. Call it on the scope's context. */
    public void end(@Nullable Throwable failure) {
        lifecycle().methodEnded();
        conclude(failure);
    }

    @Override
    protected void expired(Problem timeout) {
        conclude(timeout);
        onExpiry.accept(timeout);
    }

    private void conclude(@Nullable Throwable failure) {
        if (!ended.compareAndSet(false, true)) {
            return;
        }
        Problem ours = failure == null ? null : explain(failure);
        boolean stopped = Stops.isStopOrOverload(ours);
        Problem problem = !stopped && failure instanceof Problem own ? own : ours;
        String code = failure == null ? null : problem == null ? "internal-error" : problem.code();
        if (kind != Kind.SCHEDULED && (failure != null || !isIdle())) {
            span().end(code);
        }
        endObservation(false);
        if (isJob() && operation().mode() != Mode.OFF) {
            int status = failure == null ? 200 : problem == null ? 500 : problem.status();
            runner.operations.meters(operation()).recordRun(status, problem, System.nanoTime() - startNanos());
        }
        if (code != null && isJob() && (stopped || kind != Kind.SCHEDULED) && !runner.isShuttingDown()) {
            runner.log.logEnd(
                    Logger.Level.WARN,
                    this,
                    code,
                    problem,
                    () -> problem == null ? code : problem.summary(),
                    problem == null ? failure : null);
        }
        if (ours != null && stopped) {
            stop(ours);
        } else {
            finish();
        }
    }

    @Override
    public synchronized Tracing.Span span() {
        if (kind == Kind.SCHEDULED) {
            return runner.tracing.current();
        }
        Tracing.Span known = root;
        if (known == null) {
            known = runner.tracing.newTrace(operation().name(), startNanos());
            root = operation().hasLimit() ? known.with(Tracing.BUDGET, budget().millis()) : known;
        }
        return known;
    }

    @Override
    public boolean isIdle() {
        return kind != Kind.SCHEDULED && root == null;
    }

    @Override
    public boolean isJob() {
        return kind != Kind.LONE_TASK;
    }
}
