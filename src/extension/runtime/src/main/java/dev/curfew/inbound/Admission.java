package dev.curfew.inbound;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Budget;
import dev.curfew.problem.Problem;

/**
 * Refuses, before routing and authentication, what the process has no time for. A refusal there costs a fraction of an
 * answer, and one from the connection queue nearly as much.
 */
final class Admission {
    private static final Problem NO_CPU = Budget.overloaded("cpu");
    private static final Problem BACKLOG = Budget.overloaded("backlog");

    final Backlog backlog = new Backlog();

    static boolean gave(Problem refusal) {
        return refusal.equals(NO_CPU) || refusal.equals(BACKLOG);
    }

    /** Returns whether it has refused the request, which it does only to one that is sure to have a deadline. */
    boolean refuses(Exchange exchange, LoopLag lag, long offerMs, long unreadNanos, long now) {
        Endpoint endpoint = unreadNanos > 0 || backlog.mayRefuse(now) ? exchange.sureOfDeadline() : null;
        if (endpoint == null) {
            return false;
        }
        long budgetMs = Math.min(offerMs, endpoint.operation().limitMs());

        Problem refusal = lag.refuses(unreadNanos, MILLISECONDS.toNanos(budgetMs), now)
                ? NO_CPU
                : backlog.refuses(endpoint.operation(), budgetMs, lag.isUsuallyLate(), now) ? BACKLOG : null;
        if (refusal != null) {
            exchange.refuseAs(endpoint, refusal);
        }
        return refusal != null;
    }
}
