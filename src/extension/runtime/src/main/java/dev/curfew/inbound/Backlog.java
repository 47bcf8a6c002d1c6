package dev.curfew.inbound;

import dev.curfew.deadline.Operation;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;

/**
 * Takes refusals over from the connection queue, where they cost nearly as much as answers. For a while after the queue
 * has had to refuse a request, others like it are refused whenever plenty of them wait there.
 */
final class Backlog {
    /** Enough waiters to keep any pool busy. */
    private static final int PLENTY = 256;

    /** A connection serves one request at each turn of its loop, so on a late loop more would only wait. */
    private static final int PLENTY_WHEN_LATE = 32;

    private static final long SECOND = 1_000_000_000;

    /** On a late loop, where finding out anew is dear, its own refusals keep it going for this long at most. */
    private static final long LONGEST_NANOS = 10 * SECOND;

    private record Refusal(long budgetMs, IntSupplier waiters, long byQueueNanos, long lastNanos) {}

    private final Map<Operation, Refusal> last = new ConcurrentHashMap<>();
    private volatile long anyNanos = System.nanoTime() - SECOND;

    void refused(Operation operation, long budgetMs, IntSupplier waiters, long now) {
        Refusal before = last.get(operation);
        if (before == null || budgetMs >= before.budgetMs() / 2 || now - before.byQueueNanos() > SECOND) {
            keep(operation, new Refusal(budgetMs, waiters, now, now));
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
                || before.waiters().getAsInt() < (loopIsLate ? PLENTY_WHEN_LATE : PLENTY)) {
            return false;
        }
        if (loopIsLate && now - before.lastNanos() > SECOND / 10 && now - before.byQueueNanos() < LONGEST_NANOS) {
            keep(operation, new Refusal(before.budgetMs(), before.waiters(), before.byQueueNanos(), now));
        }
        return true;
    }

    private void keep(Operation operation, Refusal refusal) {
        last.put(operation, refusal);
        anyNanos = refusal.lastNanos();
    }
}
