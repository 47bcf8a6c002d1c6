package dev.curfew.deadline;

import dev.curfew.problem.Problem;

/** How long a piece of work may take, and whether its caller or its operation's limit decided that. */
public record Budget(long millis, boolean setByCaller) {
    /** The offer of a caller who names no timeout. */
    public static final long NO_OFFER = Long.MAX_VALUE;

    /** What is left of a caller's timeout once the margin is kept back for the answer's way home. */
    public static long offer(long timeoutMs, long marginMs) {
        return timeoutMs == NO_OFFER ? NO_OFFER : Math.max(timeoutMs, marginMs) - marginMs;
    }

    public static Budget of(long offerMs, long limitMs) {
        return offerMs < limitMs ? new Budget(offerMs, true) : new Budget(limitMs, false);
    }

    public static long limit(long p99Ms, double multiplier, long roundTripMs) {
        return Math.round(p99Ms * multiplier) + roundTripMs;
    }

    /** The 504 for running out of this budget. */
    public Problem exceeded(Stage stage) {
        return new Problem(504, "deadline-exceeded", "The time budget ran out.")
                .with("stage", stage.label())
                .with("budgetMs", millis)
                .with("limitedBy", setByCaller ? "caller" : "limit");
    }
}
