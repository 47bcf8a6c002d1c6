package dev.curfew.internal.client;

import dev.curfew.internal.scope.Budget;

/**
 * How much of a budget a call gets, whichever client sends it. With 950 ms left and a margin of 50, the call gets 900,
 * which leaves time for a commit or a fallback after it. The callee takes its own margin off, and has 850.
 */
public record CallTime(long marginMs) {
    public long of(long budgetLeftMs) {
        return budgetLeftMs == Budget.NONE ? Budget.NONE : budgetLeftMs - marginMs;
    }

    /** If not, the callee would refuse it on arrival. */
    public boolean isWorthSending(long timeMs) {
        return timeMs > marginMs;
    }
}
