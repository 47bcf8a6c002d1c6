package dev.curfew.inbound;

/**
 * Lets a late event loop take in only a few of an overloaded operation's requests at each turn. Long turns keep many
 * connections in use, whose state leaves the processor's cache, and then every request costs more.
 *
 * <p>Alone, that would starve callers who send in bursts, and would never end. So it works in rounds. A round needs a
 * refusal by another rule to begin. In its first window it measures how many get in without it, and from then on it lets
 * in at least as many. It ends early when the load falls.
 */
final class Ration {
    /** For each turn, divided by the share that is being refused. */
    private static final int AT_A_TURN = 2;

    /** Reads that share a statement cost twice as much in very small batches. */
    private static final int LEAST_AT_A_TURN = 16;

    private static final long ROUND_NANOS = 5_000_000_000L;
    private static final long WINDOW_NANOS = 200_000_000;

    /** The part of a round's highest load below which the round ends. */
    private static final double FALLEN = 0.6;

    private static final int REMEMBERED_REQUESTS = 512;

    private long roundNanos;
    private boolean inRound;
    private long admitted;
    private long admittedInTrial;
    private long windowNanos;
    private long seenInWindow;
    private double highestLoad;
    private double refusedShare = 0.125;

    Ration(long now) {
        beginRound(now);
    }

    /** Another rule has refused a request. */
    void forced(long now) {
        see(now);
        if (!inRound) {
            beginRound(now);
        }
        count(1);
    }

    /** @param ahead how many requests the loop has taken in during this turn */
    boolean refuses(int ahead, long now) {
        see(now);
        long age = now - roundNanos;
        boolean trial = age < WINDOW_NANOS;
        boolean refused = inRound
                && !trial
                && ahead >= LEAST_AT_A_TURN
                && ahead * refusedShare >= AT_A_TURN
                && admitted >= (double) admittedInTrial * age / WINDOW_NANOS;
        admitted += refused ? 0 : 1;
        admittedInTrial += trial ? 1 : 0;
        count(refused ? 1 : 0);
        return refused;
    }

    /** Of late, by any rule. */
    double refusedShare() {
        return refusedShare;
    }

    private void beginRound(long now) {
        inRound = true;
        roundNanos = now;
        windowNanos = now;
        admitted = 0;
        admittedInTrial = 0;
        seenInWindow = 0;
        highestLoad = 0;
    }

    private void see(long now) {
        long passed = now - windowNanos;
        if (passed >= WINDOW_NANOS) {
            double load = (double) seenInWindow / passed;
            highestLoad = Math.max(highestLoad, load);
            inRound &= load >= FALLEN * highestLoad && now - roundNanos < ROUND_NANOS;
            windowNanos = now;
            seenInWindow = 0;
        }
        seenInWindow++;
    }

    private void count(int refusals) {
        refusedShare += (refusals - refusedShare) / REMEMBERED_REQUESTS;
    }
}
