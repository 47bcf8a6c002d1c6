package dev.curfew.deadline;

import dev.curfew.problem.Problem;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jboss.logging.MDC;
import org.jspecify.annotations.Nullable;

/** Logs what went wrong in a scope, at most 100 lines a second, so that an outage cannot drown the log. */
@Singleton
public final class FailureLog {
    private static final Logger LOG = Logger.getLogger(FailureLog.class);
    private static final int LINES_A_SECOND = 100;

    private final LongAdder leftOut = new LongAdder();
    private long second;
    private int lines;

    FailureLog(Vertx vertx) {
        // A problem that nobody receives is the echo of a hang-up, and no error.
        Infrastructure.setDroppedExceptionHandler(dropped -> {
            if (!(dropped instanceof Problem)) {
                LOG.error("A failure had no subscriber", dropped);
            }
        });
        vertx.setPeriodic(1000, timer -> {
            long count = leftOut.sumThenReset();
            if (count > 0) {
                LOG.warnf("%d more failures in the last second were not logged", count);
            }
        });
    }

    /** Only a bug comes with its exception; an expected failure is one line. */
    public void log(Logger.Level level, Scope scope, String result, Supplier<String> what, @Nullable Throwable bug) {
        if (!hasRoom()) {
            leftOut.increment();
            return;
        }
        String traceId = scope.trace().id();
        MDC.put("requestId", scope.requestId());
        MDC.put("traceId", traceId == null ? "" : traceId);
        MDC.put("operation", scope.operation().name());
        MDC.put("budgetMs", Long.toString(scope.budget().millis()));
        MDC.put("result", result);
        LOG.log(level, "[" + scope.requestId() + "] " + scope.operation().name() + ": " + what.get(), bug);
        MDC.remove("result");
    }

    private synchronized boolean hasRoom() {
        long now = System.currentTimeMillis() / 1000;
        if (now != second) {
            second = now;
            lines = 0;
        }
        return lines++ < LINES_A_SECOND;
    }
}
