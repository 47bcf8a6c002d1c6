package dev.curfew.outbound;

/**
 * How an attempt went wrong.
 *
 * @param cause a few words for the log
 * @param retryAfterMs the wait that the downstream asked for, or {@link RetryAfter#NONE}
 */
record Failure(Kind kind, boolean timedOut, long retryAfterMs, String cause) {
    enum Kind {
        /** Nothing reached the downstream. */
        NOT_SENT,
        /** It may have acted, and may do better next time. */
        UNKNOWN,
        /** It is up, but too busy. */
        OVERLOADED,
        /** It is still working on an earlier attempt. */
        IN_PROGRESS,
        /** It answered, and would answer the same again. */
        REJECTED
    }

    static Failure of(Kind kind, boolean timedOut, String cause) {
        return new Failure(kind, timedOut, RetryAfter.NONE, cause);
    }

    static Failure ofStatus(int status, boolean overloaded, long retryAfterMs) {
        Kind kind = switch (status) {
            case 503 -> overloaded ? Kind.OVERLOADED : Kind.UNKNOWN;
            case 408, 429, 500, 502, 504 -> Kind.UNKNOWN;
            case 409 -> retryAfterMs == RetryAfter.NONE ? Kind.REJECTED : Kind.IN_PROGRESS;
            default -> Kind.REJECTED;
        };
        return new Failure(kind, status == 504, retryAfterMs, "status " + status);
    }
}
