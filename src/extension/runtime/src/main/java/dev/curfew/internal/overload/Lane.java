package dev.curfew.internal.overload;

import dev.curfew.deadline.Criticality;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The waiters of one operation, class and kind, under adaptive LIFO.
 *
 * <p>They are served in order until the oldest would be late, or the backlog is twice what the budgets allow. In that order
 * each would now be served just too late, so the newest goes first. That ends when the lane is empty, or has served twice as
 * many as are waiting since the oldest came: in order, all would then need half of their time.
 */
final class Lane<C> {
    /** An overload is over once nothing has been shed for this long: more than a CPU quota's period, but less than lies between bursts. */
    private static final long CALM_NANOS = 250_000_000;

    final Flow<C> flow;
    final Criticality criticality;
    final Claim.Kind kind;

    int held;
    long served;
    long lastTurn;
    boolean lifo;
    private @Nullable Long shedNanos;

    private final ArrayDeque<Borrower<C>> newcomers = new ArrayDeque<>(0);

    /** These go first, or a request of several statements would rarely get all of them through an overload. */
    private final ArrayDeque<Borrower<C>> returning = new ArrayDeque<>(0);

    Lane(Flow<C> flow, Criticality criticality, Claim.Kind kind) {
        this.flow = flow;
        this.criticality = criticality;
        this.kind = kind;
    }

    int size() {
        return newcomers.size() + returning.size();
    }

    void add(Borrower<C> waiter) {
        lineOf(waiter).addLast(waiter);
    }

    void remove(Borrower<C> waiter) {
        ArrayDeque<Borrower<C>> line = lineOf(waiter);
        if (waiter.equals(line.peekLast())) {
            line.removeLast();
        } else {
            line.remove(waiter);
        }
        lifo &= size() > 0;
    }

    private ArrayDeque<Borrower<C>> lineOf(Borrower<C> waiter) {
        return waiter.claim.returning() && kind.isRefusable() ? returning : newcomers;
    }

    Borrower<C> next() {
        return !returning.isEmpty() ? returning.getFirst() : lifo ? newcomers.getLast() : newcomers.getFirst();
    }

    Borrower<C> oldest() {
        return (newcomers.isEmpty() ? returning : newcomers).getFirst();
    }

    Borrower<C> newest() {
        return (newcomers.isEmpty() ? returning : newcomers).getLast();
    }

    /** How long one connection would need for all of its waiters. */
    long workNanos() {
        return size() * flow.times.usual();
    }

    /** How long it needs for them at the pace that it has kept since the oldest came. Hold times hide the pauses of a throttled process. */
    long backlogAtItsPace(int capacity, long now) {
        Borrower<C> oldest = oldest();
        return size() * (now - oldest.askedNanos) / (served - oldest.servedBefore + capacity);
    }

    void shedAt(long now) {
        shedNanos = now;
    }

    boolean isShedding(long now) {
        return lifo || (shedNanos != null && now - shedNanos < CALM_NANOS);
    }

    /** Whether its waiters go ahead of the other's, whatever each of the two holds. */
    boolean outranks(Lane<C> other) {
        return criticality != other.criticality
                ? criticality.compareTo(other.criticality) > 0
                : kind == Claim.Kind.BEGUN && other.kind != Claim.Kind.BEGUN;
    }

    /** Call it only while there are waiters. */
    void chooseOrder(long backlogNanos, long now) {
        Borrower<C> oldest = oldest();
        boolean late = oldest.nanosLeft(now) < flow.times.quick() + DeadlineQueue.REVIEW_NANOS
                || (flow.times.isReliable()
                        && backlogNanos / 2 > Math.max(oldest.nanosLeft(now), newest().nanosLeft(now)));
        lifo = late || (lifo && served - oldest.servedBefore <= 2L * size());
    }
}
