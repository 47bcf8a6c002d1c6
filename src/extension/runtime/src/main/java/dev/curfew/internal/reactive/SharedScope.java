package dev.curfew.postgres;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Crowd;
import dev.curfew.deadline.Scope;
import dev.curfew.problem.Problem;
import dev.curfew.telemetry.Tracing;

/** Has the longest budget of a shared statement's callers, and outlives that caller. It is never opened. */
final class SharedScope extends Scope {
    private final Scope longest;

    SharedScope(Scope longest, long budgetMs) {
        super(longest.context(), longest.operation(), new Budget(budgetMs, true), "");
        this.longest = longest;
    }

    /** It speaks for each of them. */
    @Override
    public Problem own(Problem reason) {
        return reason;
    }

    @Override
    public boolean isJob() {
        return longest.isJob();
    }

    @Override
    public void turnedAway(Crowd crowd) {
        longest.turnedAway(crowd);
    }

    @Override
    public Tracing.Span span() {
        return Tracing.Span.NONE;
    }

    @Override
    protected void expired(Problem timeout) {}
}
