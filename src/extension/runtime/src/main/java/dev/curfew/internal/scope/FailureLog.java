package dev.curfew.internal.scope;

import dev.curfew.problem.Problem;
import io.vertx.core.Vertx;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jboss.logging.MDC;
import org.jspecify.annotations.Nullable;

/**
 * Logs what went wrong in a scope, at most 100 lines a second, so that an outage cannot drown the log. Bugs
 * have an allowance of their own, so that callers cannot hide one.
 */
@Singleton
public final class FailureLog {
    private static final Logger LOG = Logger.getLogger(FailureLog.class);

    private final Allowance expected = new Allowance(100);
    private final Allowance refusals = new Allowance(10);
    private final Allowance bugs = new Allowance(20);
    private final LongAdder leftOut = new LongAdder();
    public final StopPaths paths;
    private final Vertx vertx;
    private final long timer;

    FailureLog(Vertx vertx, StopPaths paths) {
        this.paths = paths;
        this.vertx = vertx;
        this.timer = vertx.setPeriodic(1000, tick -> {
            long count = leftOut.sumThenReset();
            if (count > 0) {
                LOG.warn(count + " more failures in the last second were not logged");
            }
        });
    }

    @PreDestroy
    void stop() {
        vertx.cancelTimer(timer);
    }

    /** For a request that was refused for want of CPU, of which a line takes as much as an answer. */
    public void logRefusal(AbstractScope scope, Problem reason) {
        write(refusals, Logger.Level.WARN, scope, "503", () -> "503 " + reason.summary(), null);
    }

    /** For work that was left running after a normal answer, with a timeout that had been sent and cannot be called back. */
    public void logCutAfterAnswer(AbstractScope scope, String work) {
        String what =
                work + " that was left running after the answer has reached the timeout from the request's budget."
                        + " Mark such work @NoDeadline, or put it in Scope.unbounded";
        scope.execute(() -> log(Logger.Level.WARN, scope, "cut-after-answer", () -> what, null));
    }

    /** For the end of a request or run that has failed, with or without a problem of ours. */
    public void logEnd(
            Logger.Level level,
            AbstractScope scope,
            String result,
            @Nullable Problem problem,
            Supplier<String> what,
            @Nullable Throwable bug) {
        if (problem != null && Stops.isStop(problem)) {
            paths.remember(scope, problem);
        }
        log(level, scope, result, () -> what.get() + paths.describe(scope, problem), bug);
    }

    /** Only a bug comes with its exception; an expected failure is one line. Call it on the scope's context. */
    public void log(
            Logger.Level level, AbstractScope scope, String result, Supplier<String> what, @Nullable Throwable bug) {
        write(bug == null ? expected : bugs, level, scope, result, what, bug);
    }

    private void write(
            Allowance allowance,
            Logger.Level level,
            AbstractScope scope,
            String result,
            Supplier<String> what,
            @Nullable Throwable bug) {
        if (!allowance.take()) {
            leftOut.increment();
            return;
        }
        String traceId = scope.traceId();
        long budgetMs = scope.budget().millis();
        MDC.put("requestId", scope.requestId());
        MDC.put("traceId", traceId == null ? "" : traceId);
        MDC.put("operation", scope.operation().name());
        MDC.put("budgetMs", budgetMs == Budget.NONE ? "" : Long.toString(budgetMs));
        MDC.put("result", result);
        LOG.log(level, "[" + scope.requestId() + "] " + scope.operation().name() + ": " + what.get(), bug);
        MDC.remove("result");
    }

    private static final class Allowance {
        private final int linesASecond;
        private long second;
        private int lines;

        Allowance(int linesASecond) {
            this.linesASecond = linesASecond;
        }

        synchronized boolean take() {
            long now = System.currentTimeMillis() / 1000;
            if (now != second) {
                second = now;
                lines = 0;
            }
            return lines++ < linesASecond;
        }
    }
}
