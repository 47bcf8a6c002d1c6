package dev.curfew.inbound;

import dev.curfew.deadline.Operation;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;

/**
 * Takes refusals over from the connection queue, where they cost nearly as much as answers. That holds for an operation
 * from when the queue has had to refuse one of its requests, until nobody has for a second.
 */
final class Backlog {
    /** Enough waiters to keep any pool busy. */
    private static final int PLENTY = 256;

    /** A connection serves one request at each turn of its loop, so on a late loop more would only wait. */
    private static final int PLENTY_WHEN_LATE = 32;

    private static final long LATELY_NANOS = 1_000_000_000;

    private record Refusal(long nanos, IntSupplier waiters) {}

    private final Map<Operation, Refusal> last = new ConcurrentHashMap<>();
    private volatile long anyNanos = System.nanoTime() - LATELY_NANOS;

    void refused(Operation operation, IntSupplier waiters, long now) {
        last.put(operation, new Refusal(now, waiters));
        anyNanos = now;
    }

    boolean mayRefuse(long now) {
        return now - anyNanos < LATELY_NANOS;
    }

    boolean refuses(Operation operation, boolean loopIsLate, long now) {
        Refusal before = last.get(operation);
        if (before == null
                || now - before.nanos() > LATELY_NANOS
                || before.waiters().getAsInt() < (loopIsLate ? PLENTY_WHEN_LATE : PLENTY)) {
            return false;
        }
        if (now - before.nanos() > LATELY_NANOS / 10) {
            refused(operation, before.waiters(), now);
        }
        return true;
    }
}
