package dev.curfew.internal.scope;

import dev.curfew.deadline.Stage;
import dev.curfew.problem.Problem;

/** How long a piece of work may take, and whether its caller or its operation's limit decided that. */
public record Budget(long millis, boolean setByCaller) {
    /** A timeout, limit or budget that there is not. */
    public static final long NONE = Long.MAX_VALUE;

    /** The code of a 504. */
    public static final String EXCEEDED = "deadline-exceeded";

    /** The code of a refusal for load. */
    public static final String OVERLOADED = "overloaded";

    /**
     * The 503 for work that cannot be done within its budget. The reason, which metrics have too, says what is short.
     * It is terse because Netty sends a body of up to 128 bytes in one buffer with its head, which is much cheaper.
     */
    public static Problem overloaded(String reason) {
        return Problem.unavailable(OVERLOADED, "Too busy to finish in time.")
                .with("reason", reason)
                .because(reason);
    }

    /** What is left of a caller's timeout once the margin is kept back for the answer's way home. */
    public static long offer(long timeoutMs, long marginMs) {
        return timeoutMs == NONE ? NONE : Math.max(timeoutMs, marginMs) - marginMs;
    }

    public static Budget of(long offerMs, long limitMs) {
        return offerMs < limitMs ? new Budget(offerMs, true) : new Budget(limitMs, false);
    }

    public static long limit(long p99Ms, double multiplier, long roundTripMs) {
        return Math.round(p99Ms * multiplier) + roundTripMs;
    }

    /** The 504 for running out of this budget. */
    public Problem exceeded(Stage stage) {
        return exceeded(stage, "The time budget ran out.");
    }

    public Problem exceeded(Stage stage, String detail) {
        return new Problem(504, EXCEEDED, detail)
                .with("stage", stage.label())
                .with("budgetMs", millis)
                .with("limitedBy", setByCaller ? "caller" : "limit");
    }
}
