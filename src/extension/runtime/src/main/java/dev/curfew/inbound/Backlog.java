package dev.curfew.inbound;

import dev.curfew.deadline.Crowd;
import dev.curfew.deadline.Operation;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Takes refusals over from the connection queue, where they cost nearly as much as answers. For a while after the queue
 * has had to refuse a request, others like it are refused whenever plenty of them wait there, and have for long.
 */
final class Backlog {
    /** Enough waiters to keep any pool busy. */
    private static final int PLENTY = 256;

    /** A connection serves one request at each turn of its loop, so on a late loop more would only wait. */
    private static final int PLENTY_WHEN_LATE = 32;

    /** A wait of this part of a budget is no reason to refuse. */
    private static final int SHORT_WAIT = 16;

    /** On a late loop, where finding out anew is dear, it goes on for as long as it refuses one in this many. */
    private static final int ONE_IN = 16;

    private static final int MOST_CREDIT = 2048;
    private static final long SECOND = 1_000_000_000;

    /** One operation's overload. The loops race for its fields, which only blurs them. */
    private static final class Spell {
        final long budgetMs;
        final Crowd crowd;
        final long byQueueNanos;
        long lastNanos;
        int credit = MOST_CREDIT;

        Spell(long budgetMs, Crowd crowd, long now) {
            this.budgetMs = budgetMs;
            this.crowd = crowd;
            this.byQueueNanos = now;
            this.lastNanos = now;
        }
    }

    private final Map<Operation, Spell> spells = new ConcurrentHashMap<>();
    private volatile long anyNanos = System.nanoTime() - SECOND;

    void refused(Operation operation, long budgetMs, Crowd crowd, long now) {
        Spell before = spells.get(operation);
        if (before == null || budgetMs >= before.budgetMs / 2 || now - before.byQueueNanos > SECOND) {
            spells.put(operation, new Spell(budgetMs, crowd, now));
            anyNanos = now;
        }
    }

    boolean mayRefuse(long now) {
        return now - anyNanos < SECOND;
    }

    boolean refuses(Operation operation, long budgetMs, boolean loopIsLate, long now) {
        Spell spell = spells.get(operation);
        if (spell == null || now - spell.lastNanos > SECOND || budgetMs / 2 > spell.budgetMs) {
            return false;
        }
        boolean refused = spell.crowd.size() >= (loopIsLate ? PLENTY_WHEN_LATE : PLENTY)
                && spell.crowd.longestWaitNanos(now) / 1_000_000 >= budgetMs / SHORT_WAIT;
        spell.credit = refused ? Math.min(MOST_CREDIT, spell.credit + ONE_IN - 1) : spell.credit - 1;
        if (refused && loopIsLate && spell.credit > 0 && now - spell.lastNanos > SECOND / 10) {
            spell.lastNanos = now;
            anyNanos = now;
        }
        return refused;
    }
}
