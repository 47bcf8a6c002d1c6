package dev.curfew.internal.overload;

import static dev.curfew.internal.overload.DeadlineQueue.MEMORY_NANOS;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps the last free connection from the operations that are slow: those that hold one for longer than the whole budget of
 * another operation that is in use, and that is of no lower class.
 */
final class Bulkhead<C> {
    /** When each was last found to be slow. */
    private final Map<Flow<C>, Long> slow = new HashMap<>();

    void review(Collection<Flow<C>> flows, Collection<Borrower<C>> holders, long now) {
        slow.values().removeIf(found -> now - found > MEMORY_NANOS);
        for (Flow<C> quick : flows) {
            Claim asked = quick.lastClaim;
            if (asked == null || asked.kind() != Claim.Kind.REQUEST || now - quick.lastAskedNanos > MEMORY_NANOS) {
                continue;
            }
            for (Borrower<C> holder : holders) {
                Lane<C> lane = holder.lane();
                long holdsNanos = Math.max(lane.flow.times.usual(), now - holder.lentNanos);
                if (lane.criticality.compareTo(asked.criticality()) <= 0
                        && holdsNanos > asked.dueNanos() - quick.lastAskedNanos) {
                    foundSlow(lane.flow, quick, now);
                }
            }
        }
    }

    void foundSlow(Flow<C> flow, Flow<C> forOther, long now) {
        if (!flow.equals(forOther)) {
            slow.put(flow, now);
        }
    }

    /** The slow ones may have it while they hold no other, or they could starve. */
    boolean allowsLast(Lane<C> lane, Collection<Borrower<C>> holders) {
        return !slow.containsKey(lane.flow)
                || !lane.kind.isRefusable()
                || holders.stream().noneMatch(holder -> slow.containsKey(holder.lane().flow));
    }

    int slowOperations() {
        return slow.size();
    }
}
