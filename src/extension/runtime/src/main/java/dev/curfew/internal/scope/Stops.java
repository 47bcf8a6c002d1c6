package dev.curfew.internal.scope;

import dev.curfew.problem.Problem;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the failures that Curfew has caused from all others. */
public final class Stops {
    /** Why work is stopped whose caller has left. */
    public static final Problem CALLER_GONE =
            new Problem(499, "caller-gone", "Nobody is waiting for this work any more.");

    private static final Set<String> OURS =
            Set.of(Budget.EXCEEDED, CALLER_GONE.code(), Budget.OVERLOADED, "downstream-unavailable");

    /** A chain of causes may be a circle. */
    private static final int MOST_CAUSES = 20;

    private Stops() {}

    /** The problem of ours behind a failure, however a client has wrapped it. */
    public static @Nullable Problem causeOf(@Nullable Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MOST_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof Problem problem && OURS.contains(problem.code())) {
                return problem;
            }
        }
        return null;
    }

    static Stream<Throwable> chain(@Nullable Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MOST_CAUSES);
    }

    /** Whether it says that the time is up or the caller has gone. */
    public static boolean isStop(@Nullable Problem problem) {
        return problem != null
                && (problem.code().equals(Budget.EXCEEDED) || problem.code().equals(CALLER_GONE.code()));
    }

    /** Whether it is a stop or a refusal for load, either of which says nothing about the work itself. */
    public static boolean isStopOrOverload(@Nullable Problem problem) {
        return problem != null && (isStop(problem) || problem.code().equals(Budget.OVERLOADED));
    }

    /** Whether it is the operation's own limit that has run out, so that more of the caller's time would not have helped. */
    public static boolean isAtOwnLimit(@Nullable Problem stop) {
        return stop != null && "limit".equals(stop.member("limitedBy"));
    }

    /** The stop behind a failure, unless that is another request's or there is none. */
    public static @Nullable Problem ownStop(Throwable failure, @Nullable AbstractScope scope) {
        return causeOf(failure) instanceof OwnedProblem stop && (scope == null || scope.mayAnswerWith(stop))
                ? stop
                : null;
    }

    /** Whether shared work has failed for a reason that was another caller's, so that this one should try itself. */
    static boolean isAnothersProblem(Throwable failure, @Nullable AbstractScope waiter) {
        Problem problem = causeOf(failure);
        if (!(problem instanceof OwnedProblem)) {
            return problem != null
                    && problem.code().equals(Budget.OVERLOADED)
                    && (waiter == null || !waiter.root().isStoppable());
        }
        return waiter == null || !waiter.mayAnswerWith(problem);
    }
}
