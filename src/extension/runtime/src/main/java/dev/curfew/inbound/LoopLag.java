package dev.curfew.inbound;

/**
 * How far one event loop is behind, from a timer that it fires late. It has no clock and belongs to that loop.
 *
 * <p>After a pause or a burst the lag shrinks by itself. A loop is strained only while its lag keeps up or grows, and
 * for a second after it last had to refuse.
 */
final class LoopLag {
    static final long BEAT_NANOS = 10_000_000;

    private static final long LATE_NANOS = 15_000_000;
    private static final long STRAIN_NANOS = 1_000_000_000;

    /**
     * A request takes several turns of the loop, so it can spend only a part of its budget on each. The part is small
     * because callers open a connection for each request that waits, which takes the CPU that is short.
     */
    private static final int TURNS = 16;

    /** Until a loop has met this many requests its code is not compiled, and it is about to get faster. */
    private static final int COLD_REQUESTS = 3000;

    private long dueNanos;
    private long lastLagNanos;
    private long usualLagNanos;
    private long strainEndNanos;
    private int lateBeats;
    private int requestsWhileLate;
    private long requests;

    LoopLag(long now) {
        dueNanos = now + BEAT_NANOS;
        strainEndNanos = now;
    }

    /** The timer has been off, for want of requests. */
    void restart(long now) {
        dueNanos = now + BEAT_NANOS;
    }

    /** The timer has fired, and is set again. */
    void beat(long now) {
        long lag = Math.max(0, now - dueNanos);
        boolean keepsUp = lag > LATE_NANOS && lag >= lastLagNanos * 3 / 4;
        lateBeats = keepsUp ? lateBeats + 1 : 0;
        requestsWhileLate = keepsUp ? requestsWhileLate : 0;
        if (lateBeats >= 3 && requestsWhileLate >= 50) {
            strainEndNanos = now + STRAIN_NANOS;
        }
        lastLagNanos = lag;
        usualLagNanos += (lag - usualLagNanos) / 16;
        dueNanos = now + BEAT_NANOS;
    }

    /** A request has been read. Returns how long it may have lain unread, or zero unless the loop is strained. */
    long arrive(long now) {
        requests++;
        requestsWhileLate++;
        return now - strainEndNanos < 0 ? Math.max(0, now - dueNanos) + lastLagNanos / 2 : 0;
    }

    /** Whether its turns have been long of late, though maybe not long enough to endanger a request. */
    boolean isUsuallyLate() {
        return usualLagNanos > BEAT_NANOS / 8;
    }

    boolean refuses(long unreadNanos, long budgetNanos, long now) {
        boolean hopeless = unreadNanos > budgetNanos / (requests < COLD_REQUESTS ? 2 : TURNS);
        if (hopeless) {
            strainEndNanos = now + STRAIN_NANOS;
        }
        return hopeless;
    }
}
