package dev.curfew.internal.overload;

import dev.curfew.deadline.Criticality;
import dev.curfew.internal.scope.Budget;
import dev.curfew.problem.Problem;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Load shedding at the gate, before routing and authentication. A refusal there costs a fraction of an answer, and one from
 * a queue nearly as much. So besides what its {@link EventLoopLag} refuses, a busy event loop refuses a request that would
 * spend over a quarter of its budget in a lane that is overloaded.
 */
public final class Admission {
    private static final Problem NO_CPU = Budget.overloaded("cpu");
    private static final Problem BACKLOG = Budget.overloaded("backlog");

    /** A queue repeats its report at each review. */
    private static final long FRESH_NANOS = 4 * DeadlineQueue.REVIEW_NANOS;

    private record Line(String operation, Criticality criticality) {}

    private record Backlog(long waitNanos, long reportedNanos) {}

    private final Map<Line, Backlog> backlogs = new ConcurrentHashMap<>();
    private volatile long reportedNanos;

    public Admission(long now) {
        reportedNanos = now - FRESH_NANOS;
    }

    public static boolean gave(Problem refusal) {
        return refusal.equals(NO_CPU) || refusal.equals(BACKLOG);
    }

    public void reportBacklog(String operation, Criticality criticality, long waitNanos, long now) {
        backlogs.put(new Line(operation, criticality), new Backlog(waitNanos, now));
        reportedNanos = now;
    }

    /** If not, the gate need not work out what a request is for. */
    public boolean mayRefuse(EventLoopLag lag, long now) {
        return lag.isBehind(now) || (lag.isBusy() && isFresh(reportedNanos, lag, now));
    }

    /** Null if the request may begin. */
    public @Nullable Problem refusal(
            String operation, Criticality criticality, long budgetNanos, EventLoopLag lag, long now) {
        if (lag.refuses(budgetNanos, criticality, now)) {
            return NO_CPU;
        }
        Backlog backlog = lag.isBusy() ? backlogs.get(new Line(operation, criticality)) : null;
        return backlog != null
                        && isFresh(backlog.reportedNanos(), lag, now)
                        && isTooLong(backlog.waitNanos(), budgetNanos)
                ? BACKLOG
                : null;
    }

    /** The queue itself sheds from a half. The gate must be earlier, by all that it lets in between two reports. */
    static boolean isTooLong(long backlogNanos, long budgetNanos) {
        return backlogNanos > budgetNanos / 4;
    }

    /** A loop that is late has had no chance to repeat it. */
    private static boolean isFresh(long reportedNanos, EventLoopLag lag, long now) {
        return now - reportedNanos < FRESH_NANOS + lag.lagNanos(now);
    }
}
