package dev.curfew.internal.overload;

import dev.curfew.deadline.Criticality;
import org.jspecify.annotations.Nullable;

/**
 * What a queue knows of one who asks.
 *
 * @param caller who is signed in, if anybody is
 * @param dueNanos when it must have finished. It means nothing for {@link Kind#NO_DEADLINE}
 * @param returning whether its request has been served here before, so that refusing it would waste that
 */
record Claim(
        String operation,
        Criticality criticality,
        Kind kind,
        @Nullable Object caller,
        long dueNanos,
        boolean returning) {
    enum Kind {
        /** A request that has written something, or clean-up. It goes ahead in its class, and is never refused. */
        BEGUN,
        REQUEST,
        /** A request whose caller has several in the queue already. The queue itself sorts it here. */
        HEAVY_CALLER,
        JOB,
        NO_DEADLINE;

        boolean isRefusable() {
            return this != BEGUN && this != NO_DEADLINE;
        }
    }

    /** Its request came before those that are asking for the first time. */
    boolean isUnderWay() {
        return returning || kind == Kind.BEGUN;
    }

    Claim begun() {
        return new Claim(operation, criticality, Kind.BEGUN, caller, dueNanos, returning);
    }
}
