package dev.curfew.internal.overload;

import java.util.List;

/**
 * Cancels stuck statements for one operation's waiters, as when a locked row has taken every connection.
 *
 * <p>A statement is stuck when it has run ten times as long as is usual, both for its own operation and for the waiters'.
 * One of another operation that outlasts their whole budget is stuck too, and if all do, nobody waits to be sure.
 * Nothing is cancelled until the oldest waiter has spent half of its time, and the connections that are not stuck could not
 * serve it in the rest. If all are stuck, the youngest is expected to run as long again. Then one statement goes, as a
 * probe. If a waiter finishes after that, cancelling pays, four times as long counts as stuck, and each further round may take twice as many. If none does,
 * the whole database may have paused, and the probes back off exponentially, unless waiters are being lost anyway.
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
        if (now - roundNanos > pauseNanos + DeadlineQueue.MEMORY_NANOS) {
            pauseNanos = 0;
        }
        if (pauseNanos > 0 && lane.flow.finished > finishedBefore) {
            paidUntilNanos = now + PAID_NANOS;
        }
        finishedBefore = lane.flow.finished;
        boolean paid = pauseNanos > 0 && paidUntilNanos - now > 0;
        int allowed = paid ? Math.min(2 * allowance, holders.size()) : 1;
        Borrower<C> oldest = lane.oldest();
        boolean starved = holders.stream().allMatch(holder -> outlasts(holder, lane, now));
        if (!(paid || starved || oldest.isPressedAt(now))
                || (pauseNanos > 0 && now - roundNanos < (paid || lane.lifo ? LEAST_STUCK_NANOS : pauseNanos))) {
            return List.of();
        }
        List<Borrower<C>> stuck = holders.stream()
                .filter(holder -> isStuck(holder, lane, paid ? TIMES_USUAL_ONCE_PAID : TIMES_USUAL, now))
                .toList();
        int moving = holders.size() - stuck.size();
        long waitNanos = moving > 0
                ? lane.workNanos() / moving
                : now - holders.get(holders.size() - 1).lentNanos + lane.workNanos() / holders.size();
        if (waitNanos <= oldest.nanosLeft(now) && !(paid && (moving == 0 || oldest.isPressedAt(now)))) {
            return List.of();
        }
        List<Borrower<C>> victims = stuck.stream()
                .filter(holder -> mayYield(holder, lane))
                .limit(Math.min(lane.size(), allowed))
                .toList();
        if (!victims.isEmpty()) {
            pauseNanos = paid || lane.lifo ? LEAST_STUCK_NANOS : Math.max(LEAST_STUCK_NANOS, 2 * pauseNanos);
            roundNanos = now;
            allowance = allowed;
            paidUntilNanos = paid ? paidUntilNanos : now;
        }
        return victims;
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
