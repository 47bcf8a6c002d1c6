package dev.curfew.internal.overload;

import dev.curfew.deadline.Criticality;
import java.util.Arrays;

/**
 * CoDel for one event loop, whose lag is how late a periodic timer fires. It belongs to that loop.
 *
 * <p>The <em>standing</em> lag is the smallest of the last four, so a pause does not show in it. A request needs several
 * turns of the loop, and so can afford a lag of an eighth of its budget: twice that if it is critical, and half if it is
 * sheddable. It is refused if the loop is further behind than that now, and the standing lag is over a quarter of it
 * and more than an idle loop has.
 */
public final class EventLoopLag {
    public static final long BEAT_NANOS = 10_000_000;

    private static final int BEATS = 4;
    private static final int TURNS = 8;

    /** A timer fires up to this late on an idle loop. */
    private static final long TIMER_RESOLUTION_NANOS = 1_000_000;

    private final long[] lags = new long[BEATS];
    private int beats;
    private long dueNanos;
    private long meanNanos;
    private volatile long standingNanos;

    /** The timer is set, after it has been off for want of requests. */
    public void start(long now) {
        dueNanos = now + BEAT_NANOS;
    }

    /** The timer has fired, and is set again. */
    public void beat(long now) {
        lags[Math.floorMod(beats++, BEATS)] = lagNanos(now);
        standingNanos = Arrays.stream(lags).min().orElseThrow();
        meanNanos = Arrays.stream(lags).sum() / BEATS;
        start(now);
    }

    /** Any thread may ask. */
    public long standingNanos() {
        return standingNanos;
    }

    /** How long a request that is read now may have lain unread. A pause is not held against it. */
    public long unreadNanos(long now) {
        return standingNanos > BEAT_NANOS ? lagNanos(now) : 0;
    }

    /** Whether it has had no time to spare of late, though it may be keeping up. */
    public boolean isBusy() {
        return meanNanos > TIMER_RESOLUTION_NANOS;
    }

    /** If not, it refuses nobody, whatever the budget. */
    public boolean isBehind(long now) {
        return lagNanos(now) > BEAT_NANOS;
    }

    public boolean refuses(long budgetNanos, Criticality criticality, long now) {
        long affordable = budgetNanos
                / switch (criticality) {
                    case CRITICAL -> TURNS / 2;
                    case NORMAL -> TURNS;
                    case SHEDDABLE -> 2 * TURNS;
                };
        return isBehind(now)
                && lagNanos(now) > affordable
                && standingNanos > Math.max(affordable / BEATS, TIMER_RESOLUTION_NANOS);
    }

    long lagNanos(long now) {
        return Math.max(0, now - dueNanos);
    }
}
