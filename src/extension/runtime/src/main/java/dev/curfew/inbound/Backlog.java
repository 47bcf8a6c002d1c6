package dev.curfew.inbound;

import dev.curfew.deadline.Crowd;
import dev.curfew.deadline.Operation;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Takes refusals over from the connection queue, where they cost nearly as much as answers. For a while after the queue
 * has had to refuse a request, others like it are refused whenever plenty of them wait there,
 * and would wait for long.
 */
final class Backlog {
    /** Enough waiters to keep any pool busy. */
    private static final int PLENTY = 256;

    /** A connection serves one request at each turn of its loop, so on a late loop more would only wait. */
    private static final int PLENTY_WHEN_LATE = 32;

    /** A wait of this part of a budget is no reason to refuse. */
    private static final int SHORT_WAIT = 16;

    private static final long SECOND = 1_000_000_000;

    /** On a late loop, where finding out anew is dear, its own refusals keep it going for this long at most. */
    private static final long LONGEST_NANOS = 10 * SECOND;

    private record Refusal(long budgetMs, Crowd crowd, long byQueueNanos, long lastNanos) {}

    private final Map<Operation, Refusal> last = new ConcurrentHashMap<>();
    private volatile long anyNanos = System.nanoTime() - SECOND;

    void refused(Operation operation, long budgetMs, Crowd crowd, long now) {
        Refusal before = last.get(operation);
        if (before == null || budgetMs >= before.budgetMs() / 2 || now - before.byQueueNanos() > SECOND) {
            keep(operation, new Refusal(budgetMs, crowd, now, now));
        }
    }

    boolean mayRefuse(long now) {
        return now - anyNanos < SECOND;
    }

    boolean refuses(Operation operation, long budgetMs, boolean loopIsLate, long now) {
        Refusal before = last.get(operation);
        if (before == null
                || now - before.lastNanos() > SECOND
                || budgetMs / 2 > before.budgetMs()
                || before.crowd().size() < (loopIsLate ? PLENTY_WHEN_LATE : PLENTY)
                || before.crowd().backlogNanos() / 1_000_000 < budgetMs / SHORT_WAIT) {
            return false;
        }
        if (loopIsLate && now - before.lastNanos() > SECOND / 10 && now - before.byQueueNanos() < LONGEST_NANOS) {
            keep(operation, new Refusal(before.budgetMs(), before.crowd(), before.byQueueNanos(), now));
        }
        return true;
    }

    private void keep(Operation operation, Refusal refusal) {
        last.put(operation, refusal);
        anyNanos = refusal.lastNanos();
    }
}
