package dev.curfew.queue;

import dev.curfew.deadline.Crowd;
import java.util.ArrayDeque;
import java.util.function.LongConsumer;

/** The waiters of one operation, and what is known of its statements. It belongs to a {@link ConnectionQueue}. */
final class Lane<C> implements Crowd {
    enum Kind {
        CALLERS,
        /** An operation's second lane, for callers who hold several connections already. */
        GREEDY,
        JOBS,
        /** Work with no deadline, which is served in order and never refused. */
        PATIENT
    }

    private static final int TYPICAL = 4;
    private static final long LEAST_OUTLIER_NANOS = 20_000_000;
    private static final long DROUGHT_NANOS = 1_000_000_000;
    private static final long FIRST_GUESS_NANOS = 1_000_000;

    final Kind kind;
    final ArrayDeque<Borrower<C>> waiters = new ArrayDeque<>();
    final Lane<C> greedy;
    final Lane<C> main;
    /** Its meters, which the {@link Lender} sets and feeds. */
    LongConsumer waits = nanos -> {};

    Runnable refusals = () -> {};

    int held;
    long lastTurn;

    /** How long a typical loan has lately lasted. Until one has finished it is a guess, which starts at zero. */
    long needNanos;

    /** Fading sums of how long its loans have lasted: all, and those that had to be cancelled for others. */
    private long lentNanos;

    private long evictedNanos;

    private long oldestAskedNanos;
    private long lastTypicalEnd;
    private boolean anyFinished;

    Lane(Kind kind) {
        this.kind = kind;
        this.main = this;
        this.greedy = kind == Kind.CALLERS ? new Lane<>(this) : this;
    }

    private Lane(Lane<C> main) {
        this.kind = Kind.GREEDY;
        this.main = main;
        this.greedy = this;
    }

    /**
     * The need rises by an eighth at most, so that outliers hardly move it, and falls quickly. A loan that was cut short
     * gives a lower bound, which counts only if no typical one has ended for a second: the database is then slow for everyone.
     */
    void observe(long heldNanos, boolean cutShort, long now) {
        if (!cutShort && (!anyFinished || heldNanos <= TYPICAL * needNanos)) {
            lastTypicalEnd = now;
        }
        if (!anyFinished && !cutShort) {
            anyFinished = true;
            needNanos = heldNanos;
        } else if (needNanos == 0) {
            needNanos = Math.min(heldNanos, FIRST_GUESS_NANOS);
        } else if (heldNanos > needNanos && (!cutShort || now - lastTypicalEnd > DROUGHT_NANOS)) {
            needNanos = Math.min(needNanos + needNanos / 8, needNanos + (heldNanos - needNanos) / 4);
        } else if (heldNanos < needNanos && !cutShort) {
            needNanos -= (needNanos - heldNanos) / 4;
        }
    }

    /** Call it when the waiters have changed, which other threads must not look at. */
    void noteOldest() {
        if (!waiters.isEmpty()) {
            oldestAskedNanos = waiters.getFirst().askedNanos;
        }
    }

    void count(long loanNanos, boolean evicted) {
        lentNanos += loanNanos - lentNanos / 256;
        evictedNanos += (evicted ? loanNanos : 0) - evictedNanos / 256;
    }

    @Override
    public int size() {
        return evictedNanos * 4 > lentNanos ? 0 : waiters.size(); // Outliers, and not numbers, would be to blame.
    }

    @Override
    public long longestWaitNanos(long now) {
        return now - oldestAskedNanos;
    }

    boolean isOutlier(long heldNanos) {
        return isBeyondTypical(heldNanos) && heldNanos > 10 * needNanos;
    }

    boolean isBeyondTypical(long heldNanos) {
        return kind != Kind.PATIENT && anyFinished && heldNanos > Math.max(LEAST_OUTLIER_NANOS, TYPICAL * needNanos);
    }
}
