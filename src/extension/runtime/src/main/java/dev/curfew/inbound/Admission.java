package dev.curfew.inbound;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.curfew.deadline.Operation;
import dev.curfew.problem.Problem;

/**
 * Refuses, before routing and authentication, what the process has no time for. A refusal there costs a fraction of an
 * answer, and one from the connection queue nearly as much.
 */
final class Admission {

    final Backlog backlog = new Backlog();

    static boolean gave(Problem refusal) {
        return refusal.equals(Backlog.NO_CPU) || refusal.equals(Backlog.CROWDED);
    }

    /** Refuses the request, or has it begin. Only one that is sure to have a deadline is refused or kept waiting. */
    void decide(Exchange exchange, Loop loop, long offerMs, long unreadNanos, long now, Runnable begin) {
        Endpoint endpoint = unreadNanos > 0 || backlog.mayRefuse(now) ? exchange.sureOfDeadline() : null;
        if (endpoint == null) {
            begin.run();
            return;
        }
        Operation operation = endpoint.operation();
        long budgetMs = Math.min(offerMs, operation.limitMs());

        Problem refusal = Backlog.NO_CPU;
        if (loop.lag.refuses(unreadNanos, MILLISECONDS.toNanos(budgetMs), now)) {
            backlog.refused(operation, budgetMs, null, now);
        } else {
            // Writes gain from long turns, since those that commit together share one flush of the database's log.
            int ahead = Endpoint.isRead(endpoint.declared().httpMethod) ? loop.deferred() : 0;
            refusal = backlog.refusal(operation, budgetMs, loop.lag.isUsuallyLate(), ahead, now);
        }
        if (refusal != null) {
            exchange.refuseAs(endpoint, refusal);
        } else if (loop.lag.isUsuallyLate()) {
            loop.defer(() -> exchange.execute(begin));
        } else {
            begin.run();
        }
    }
}
