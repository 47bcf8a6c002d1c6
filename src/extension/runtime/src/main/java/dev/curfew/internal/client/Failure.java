package dev.curfew.internal.client;

import dev.curfew.outbound.Reply;
import io.netty.channel.ConnectTimeoutException;
import java.time.Instant;
import java.util.concurrent.TimeoutException;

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
        /** It is up, but too busy, or the request lost to another. */
        OVERLOADED,
        /** It is still working on an earlier attempt. */
        IN_PROGRESS,
        /** It answered, and would answer the same again. */
        REJECTED
    }

    static Failure of(Kind kind, boolean timedOut, String cause) {
        return new Failure(kind, timedOut, RetryAfter.NONE, cause);
    }

    /** The class and not the message, which can quote the URL or the answer. */
    static Failure ofTransport(Throwable cause, boolean sent) {
        boolean timedOut = cause instanceof TimeoutException || cause instanceof ConnectTimeoutException;
        String name = timedOut && !sent ? "connect timeout" : cause.getClass().getSimpleName();
        return of(sent ? Kind.UNKNOWN : Kind.NOT_SENT, timedOut, name);
    }

    static Failure ofReply(Reply reply, boolean repeat) {
        boolean busy = reply.is(503, "overloaded") || reply.is(503, "database-conflict");
        return ofStatus(
                reply.status(), busy, RetryAfter.millis(reply.headers().get("Retry-After"), Instant.now()), repeat);
    }

    /** @param repeat whether an earlier attempt was sent, and may still be running */
    static Failure ofStatus(int status, boolean busy, long retryAfterMs, boolean repeat) {
        Kind kind = switch (status) {
            case 503 -> busy ? Kind.OVERLOADED : Kind.UNKNOWN;
            case 408, 429, 500, 502, 504 -> Kind.UNKNOWN;
            case 409 -> retryAfterMs == RetryAfter.NONE && !repeat ? Kind.REJECTED : Kind.IN_PROGRESS;
            default -> Kind.REJECTED;
        };
        return new Failure(kind, status == 504, retryAfterMs, "status " + status);
    }
}
