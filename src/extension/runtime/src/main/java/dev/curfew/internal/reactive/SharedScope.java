package dev.curfew.internal.reactive;

import dev.curfew.deadline.Criticality;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.telemetry.Tracing;
import dev.curfew.problem.Problem;

/** Has the longest budget of a shared statement's callers, and outlives that caller. It is never opened. */
final class SharedScope extends AbstractScope {
    private final AbstractScope longest;

    SharedScope(AbstractScope longest, long budgetMs) {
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
    public Tracing.Span span() {
        return Tracing.Span.NONE;
    }

    @Override
    protected void expired(Problem timeout) {}

    @Override
    public Criticality criticality() {
        return longest.criticality();
    }

    @Override
    public void reportBacklog(long waitNanos) {
        longest.reportBacklog(waitNanos);
    }
}
