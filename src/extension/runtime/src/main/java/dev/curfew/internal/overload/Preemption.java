package dev.curfew.internal.overload;

import java.util.List;

/**
 * Cancels stuck statements for one operation's waiters, as when a locked row has taken every connection.
 *
 * <p>A statement is <em>stuck</em> when it has run ten times as long as is usual, both for its own operation and for the
 * waiters'. So is one of another operation that outlasts their whole budget.
 *
 * <ol>
 *   <li><b>Probing.</b> One stuck statement goes when the others cannot serve the oldest waiter in time, and it has spent
 *       half of that time or all of them outlast it. The whole database may have paused, so probes back off exponentially.
 *   <li><b>Paying.</b> While waiters finish after a round, four times as long counts as stuck, and each round may take
 *       twice as many as the last.
 * </ol>
 */
final class Preemption {
    static final int TIMES_USUAL = 10;

    /** While stuck statements keep coming, the pool can clear only so many a second as it lets run this long. */
    private static final int TIMES_USUAL_ONCE_PAID = 4;

    /** A cancel costs the server a fork, so a quicker statement is left to end by itself. */
    private static final long LEAST_STUCK_NANOS = 20_000_000;

    /** How long a waiter's finishing vouches for cancels. It outlasts a few rounds whose connections get stuck again. */
    private static final long PAID_NANOS = DeadlineQueue.MEMORY_NANOS / 4;

    private long roundNanos;
    private int allowance;
    private long finishedBefore;
    private long paidUntilNanos;

    /** Zero if no round is remembered. */
    private long pauseNanos;

    /** The holders to cancel now for this lane, which is the next to be served, stalled or overloaded. The oldest go first. */
    <C> List<Borrower<C>> victims(Lane<C> lane, List<Borrower<C>> holders, long now) {
        boolean pays = judgeLastRound(lane.flow, now);
        // Backing off spares statements while the database pauses. It is no use where waiters are being lost anyway.
        boolean backsOff = !pays && !lane.lifo;
        boolean urgent = pays
                || lane.oldest().isPressedAt(now)
                || holders.stream().allMatch(holder -> outlasts(holder, lane, now));
        if (!urgent || (pauseNanos > 0 && now - roundNanos < (backsOff ? pauseNanos : LEAST_STUCK_NANOS))) {
            return List.of();
        }
        List<Borrower<C>> stuck = holders.stream()
                .filter(holder -> isStuck(holder, lane, pays ? TIMES_USUAL_ONCE_PAID : TIMES_USUAL, now))
                .toList();
        if (canWait(lane, holders, holders.size() - stuck.size(), pays, now)) {
            return List.of();
        }
        int allowed = pays ? Math.min(2 * allowance, holders.size()) : 1;
        List<Borrower<C>> victims = stuck.stream()
                .filter(holder -> mayYield(holder, lane))
                .limit(Math.min(lane.size(), allowed))
                .toList();
        if (!victims.isEmpty()) {
            pauseNanos = backsOff ? Math.max(LEAST_STUCK_NANOS, 2 * pauseNanos) : LEAST_STUCK_NANOS;
            roundNanos = now;
            allowance = allowed;
            paidUntilNanos = pays ? paidUntilNanos : now;
        }
        return victims;
    }

    /** Returns whether cancelling pays: since a recent round, the operation's requests have been finishing. */
    private boolean judgeLastRound(Flow<?> flow, long now) {
        if (now - roundNanos > pauseNanos + DeadlineQueue.MEMORY_NANOS) {
            pauseNanos = 0;
        }
        if (pauseNanos > 0 && flow.finished > finishedBefore) {
            paidUntilNanos = now + PAID_NANOS;
        }
        finishedBefore = flow.finished;
        return pauseNanos > 0 && paidUntilNanos - now > 0;
    }

    /** Whether the lane would be served in time with no cancel, by the holders that are still moving. */
    private static <C> boolean canWait(Lane<C> lane, List<Borrower<C>> holders, int moving, boolean pays, long now) {
        Borrower<C> oldest = lane.oldest();
        if (pays && (moving == 0 || oldest.isPressedAt(now))) {
            return false;
        }
        // If all are stuck, the youngest is expected to run as long again.
        long waitNanos = moving > 0
                ? lane.workNanos() / moving
                : now - holders.get(holders.size() - 1).lentNanos + lane.workNanos() / holders.size();
        return waitNanos <= oldest.nanosLeft(now);
    }

    private static boolean isStuck(Borrower<?> holder, Lane<?> waiters, int times, long now) {
        long usual = Math.max(holder.lane().flow.times.usual(), waiters.flow.times.usual());
        return outlasts(holder, waiters, now)
                || (waiters.flow.finished > 0 && now - holder.lentNanos > Math.max(LEAST_STUCK_NANOS, times * usual));
    }

    /** Whether it is another operation's, and has run for longer than the waiters' whole budget and ten times its own usual time. */
    private static boolean outlasts(Borrower<?> holder, Lane<?> waiters, long now) {
        Borrower<?> oldest = waiters.oldest();
        Flow<?> own = holder.lane().flow;
        long least = Math.max(LEAST_STUCK_NANOS, TIMES_USUAL * own.times.usual());
        return !own.equals(waiters.flow)
                && now - holder.lentNanos > Math.max(least, oldest.nanosLeft(oldest.askedNanos));
    }

    private static boolean mayYield(Borrower<?> holder, Lane<?> waiters) {
        Lane<?> own = holder.lane();
        return (own.kind == Claim.Kind.REQUEST || own.kind == Claim.Kind.HEAVY_CALLER)
                && own.criticality.compareTo(waiters.criticality) <= 0
                && !holder.preempted
                && holder.isPreemptible();
    }
}
