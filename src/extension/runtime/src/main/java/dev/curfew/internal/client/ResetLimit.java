package dev.curfew.internal.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;

/**
 * Paces our resets of HTTP/2 streams on one connection. A server closes the connection, under all its other
 * calls, when it gets too many: 200 in 30 s for Netty and Vert.x. A call whose reset has to wait has failed for its
 * caller already, and its callee still stops at the timeout that it was sent.
 */
public final class ResetLimit {
    public interface Timers {
        void after(long nanos, Runnable action);
    }

    /** The rest are left for the application's own cancels. */
    private static final int MOST = 150;

    private static final long WINDOW_NANOS = SECONDS.toNanos(30);

    private final ArrayDeque<Long> sentNanos = new ArrayDeque<>();

    /** Resets now, or as soon as that is allowed, unless the call has ended by itself by then. */
    public void reset(Timers timers, BooleanSupplier ended, Runnable reset) {
        if (ended.getAsBoolean()) {
            return;
        }
        if (allows(System.nanoTime())) {
            reset.run();
        } else {
            timers.after(SECONDS.toNanos(1), () -> reset(timers, ended, reset));
        }
    }

    synchronized boolean allows(long now) {
        while (!sentNanos.isEmpty() && now - sentNanos.getFirst() > WINDOW_NANOS) {
            sentNanos.removeFirst();
        }
        return sentNanos.size() < MOST && sentNanos.add(now);
    }
}
