package dev.curfew.internal.scope;

import dev.curfew.problem.Problem;
import org.jspecify.annotations.Nullable;

/** Says whether one caller should try shared work again, because another caller's stop has failed it. */
final class SharedWorkRetry {
    private @Nullable Problem last;
    private boolean repeated;

    /** A cache may give a failure out once more before it drops it. One that comes a third time is being kept. */
    boolean isDue(Throwable failure, @Nullable AbstractScope waiter) {
        Problem problem = Stops.causeOf(failure);
        boolean same = problem instanceof OwnedProblem && problem.equals(last);
        boolean kept = same && repeated;
        last = problem;
        repeated = same;
        return !kept && Stops.isAnothersProblem(failure, waiter);
    }
}
