package dev.curfew.queue;

/** Decides, from the waiter who has waited longest, how one operation's queue is served. All times share a unit. */
@FunctionalInterface
interface QueuePolicy {
    enum Verdict {
        IN_ORDER,
        NEWEST_FIRST,
        REFUSE
    }

    /**
     * In order while the backlog is small beside the budget. Beyond that the oldest would get a connection just too
     * late, so the newest goes first; the oldest is then last in line, and is refused as soon as that is hopeless.
     */
    QueuePolicy DEFAULT = (left, need, backlog) -> {
        long spare = left - need - need / 4;
        if (backlog > spare) {
            return Verdict.REFUSE;
        }
        return backlog > spare / 4 ? Verdict.NEWEST_FIRST : Verdict.IN_ORDER;
    };

    /**
     * Judges one waiter.
     *
     * @param left the waiter's budget
     * @param need how long the operation has lately held a connection
     * @param backlog how long it would take to serve the operation's other waiters
     */
    Verdict judge(long left, long need, long backlog);
}
