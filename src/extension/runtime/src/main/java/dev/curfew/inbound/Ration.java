package dev.curfew.inbound;

/**
 * Lets a late event loop take in only a few of an overloaded operation's requests at each turn. Long turns keep many
 * connections in use, whose state leaves the processor's cache, and then every request costs more.
 *
 * <p>Alone, that would starve callers who send in bursts, and would never end. So it works in rounds. Each needs a refusal
 * by another rule to begin, first measures how many get in without it, and then lets in at least three quarters of that.
 */
final class Ration {
    /** For each turn, divided by the share that is being refused. */
    private static final int AT_A_TURN = 2;

    private static final long ROUND_NANOS = 5_000_000_000L;
    private static final long TRIAL_NANOS = 200_000_000;
    private static final double LEAST_OF_TRIAL = 0.75;
    private static final int REMEMBERED_REQUESTS = 512;

    private long roundNanos;
    private long admitted;
    private long admittedInTrial;
    private double refusedShare = 0.125;

    Ration(long now) {
        roundNanos = now;
    }

    /** Another rule has refused a request. */
    void forced(long now) {
        if (now - roundNanos > ROUND_NANOS) {
            roundNanos = now;
            admitted = 0;
            admittedInTrial = 0;
        }
        count(1);
    }

    /** @param ahead how many requests the loop has taken in during this turn */
    boolean refuses(int ahead, long now) {
        long age = now - roundNanos;
        boolean refused = age >= TRIAL_NANOS
                && age <= ROUND_NANOS
                && ahead * refusedShare >= AT_A_TURN
                && admitted >= LEAST_OF_TRIAL * admittedInTrial * age / TRIAL_NANOS;
        admitted += refused ? 0 : 1;
        admittedInTrial += age < TRIAL_NANOS ? 1 : 0;
        count(refused ? 1 : 0);
        return refused;
    }

    /** Of late, by any rule. */
    double refusedShare() {
        return refusedShare;
    }

    private void count(int refusals) {
        refusedShare += (refusals - refusedShare) / REMEMBERED_REQUESTS;
    }
}
