package dev.curfew.internal.overload;

import dev.curfew.deadline.Criticality;
import java.util.Collection;

/** How first come, first served would end for those who are waiting. */
enum Pressure {
    /** Everyone would have half of their time to spare, so overtaking does no harm. Or there is no telling. */
    LOW(0),

    /** Everyone would be in time, but somebody only just. */
    TIGHT(1),

    /** Somebody would be late. It lasts until everyone has half of their time to spare again. */
    OVERLOADED(2);

    /** What the gauge shows. */
    final int level;

    Pressure(int level) {
        this.level = level;
    }

    /**
     * Works out when each waiter would finish in the order of arrival. Overload leads to refusals, so a waiter counts as late
     * only if it would be even with quick work ahead. One that a lower class is holding up gets the benefit of the doubt.
     */
    Pressure next(Collection<? extends Borrower<?>> waiters, int capacity, long turns, long now) {
        long usualAhead = 0;
        long quickAhead = 0;
        Criticality lowestAhead = Criticality.CRITICAL;
        boolean pressed = false;
        for (Borrower<?> waiter : waiters) {
            HoldTimes times = waiter.lane().flow.times;
            int rank = waiter.claim.criticality().compareTo(lowestAhead);
            boolean first = waiter.claim.isUnderWay();
            long usualEnd = now + (first ? 0 : usualAhead / capacity) + times.usual();
            long quickEnd = now + (first ? 0 : quickAhead / capacity) + times.quick();
            if (waiter.lane().lifo || waiter.nanosLeft(rank > 0 ? usualEnd : quickEnd) < DeadlineQueue.REVIEW_NANOS) {
                return OVERLOADED;
            }
            pressed |= waiter.isPressedAt(usualEnd);
            usualAhead += times.usual();
            quickAhead += times.quick();
            lowestAhead = rank < 0 ? waiter.claim.criticality() : lowestAhead;
        }
        if (!pressed || this == OVERLOADED) {
            return pressed ? OVERLOADED : LOW;
        }
        // When work has just become slow the estimates lag, and cannot vouch for the order of arrival.
        Borrower<?> oldest = waiters.iterator().next();
        long turnNanos = (now - oldest.askedNanos) / (turns - oldest.turnsBefore + capacity);
        return turnNanos > Preemption.TIMES_USUAL * (usualAhead / waiters.size() / capacity) ? LOW : TIGHT;
    }
}
