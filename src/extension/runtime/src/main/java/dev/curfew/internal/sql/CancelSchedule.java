package dev.curfew.internal.sql;

/**
 * When to send the cancels of one statement. Postgres drops one that comes before it has read the statement, so they
 * are repeated, with exponential backoff: 40, 80, 160, 320 and then every 640 ms.
 */
public final class CancelSchedule {
    /** How long a cancel may take to be confirmed, and then to take effect. */
    public static final int CONFIRM_MS = 2000;

    public static final long FIRST_PAUSE_MS = 40;

    private static final long LONGEST_PAUSE_MS = 640;

    /** A cancel costs the server a fork, so a statement that has only just begun gets this long to end by itself. */
    private static final long GRACE_MS = 10;

    private long pauseMs;
    private long pausedMs;

    /** The wait for the first cancel, of a statement that has run this long. */
    public static long graceMs(long ageNanos) {
        return ageNanos / 1_000_000 < 2 * GRACE_MS ? GRACE_MS : 1;
    }

    /** The wait for the next look. */
    public long nextPauseMs() {
        pauseMs = Math.min(Math.max(FIRST_PAUSE_MS, 2 * pauseMs), LONGEST_PAUSE_MS);
        return pauseMs;
    }

    /** The server has confirmed a cancel. Call it after {@link #nextPauseMs}. */
    public void confirmed() {
        pausedMs += pauseMs;
    }

    /** How long the statement has outlived its first cancel. */
    public long ignoredForMs() {
        return pausedMs;
    }
}
