package dev.curfew.internal.client;

import dev.curfew.internal.client.Failure.Kind;

/** Every decision about attempts, as pure functions. Times are in milliseconds. */
record RetryPolicy(long attemptTimeout, CallTime time, int maxAttempts, long baseDelay, long maxDelay) {
    /** What follows a failed attempt. */
    sealed interface Verdict {}

    record Retry(long waitMs) implements Verdict {}

    enum GiveUp implements Verdict {
        /** 504: with more budget it might have worked. */
        OUT_OF_TIME,
        /** 503. */
        UNAVAILABLE,
        /** 502. */
        REJECTED
    }

    long attemptTime(long left) {
        return Math.min(attemptTimeout, time.of(left));
    }

    boolean isWorthSending(long attemptTime) {
        return time.isWorthSending(attemptTime);
    }

    /**
     * The verdict on one failed attempt.
     *
     * @param repeatable whether the method is idempotent or the request has a key
     * @param attempt counted from 1
     * @param random from 0 to 1
     */
    Verdict after(Failure failure, boolean repeatable, int attempt, long attemptTime, long left, double random) {
        if (failure.kind() == Kind.REJECTED) {
            return GiveUp.REJECTED;
        }
        double step = Math.min((double) maxDelay, baseDelay * Math.pow(2, attempt - 1.0));
        long wait = Math.max((long) Math.ceil(step * (1 + random) / 2), failure.retryAfterMs());
        boolean safe = repeatable || failure.kind() == Kind.NOT_SENT;
        return safe && attempt < maxAttempts && isWorthSending(attemptTime(left - wait))
                ? new Retry(wait)
                : withoutRetry(failure, attemptTime);
    }

    GiveUp withoutRetry(Failure failure, long attemptTime) {
        return failure.timedOut() && attemptTime < attemptTimeout ? GiveUp.OUT_OF_TIME : GiveUp.UNAVAILABLE;
    }

    /**
     * What a failed attempt says about the downstream's health. A timeout says nothing if our caller caused it.
     *
     * @param unhurriedTime the time that the attempt would have had without our caller's header
     */
    CircuitBreaker.Health health(Failure failure, long attemptTime, long unhurriedTime) {
        if (failure.kind() == Kind.OVERLOADED || (failure.timedOut() && attemptTime * 2 < unhurriedTime)) {
            return CircuitBreaker.Health.NEUTRAL;
        }
        boolean answeredWell = failure.kind() == Kind.REJECTED || failure.kind() == Kind.IN_PROGRESS;
        return answeredWell ? CircuitBreaker.Health.SUCCESS : CircuitBreaker.Health.FAILURE;
    }
}
