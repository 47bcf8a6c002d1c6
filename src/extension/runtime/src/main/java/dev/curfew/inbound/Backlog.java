package dev.curfew.inbound;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Crowd;
import dev.curfew.deadline.Operation;
import dev.curfew.problem.Problem;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * For a while after a request has had to be refused for load, refuses others like it before they pile up: in the
 * connection queue, where a refusal costs nearly as much as an answer, or in the turns of a late event loop.
 */
final class Backlog {
    static final Problem NO_CPU = Budget.overloaded("cpu");
    static final Problem CROWDED = Budget.overloaded("backlog");

    /** Enough waiters to keep any pool busy. */
    private static final int PLENTY = 256;

    /** A connection serves one request at each turn of its loop, so on a late loop more would only wait. */
    private static final int PLENTY_WHEN_LATE = 32;

    /** A wait of this part of a budget is no reason to refuse. */
    private static final int SHORT_WAIT = 16;

    /** On a late loop, where finding out anew is dear, it goes on for as long as it refuses one in this many. */
    private static final int ONE_IN = 16;

    private static final long SECOND = 1_000_000_000;

    /** One operation's overload. The loops race for its fields, which only blurs them. */
    private static final class Spell {
        final long budgetMs;
        final @Nullable Crowd crowd;
        final Ration ration;
        final long forcedNanos;
        long lastNanos;

        Spell(long budgetMs, @Nullable Crowd crowd, Ration ration, long now) {
            this.budgetMs = budgetMs;
            this.crowd = crowd;
            this.ration = ration;
            this.forcedNanos = now;
            this.lastNanos = now;
        }
    }

    private final Map<Operation, Spell> spells = new ConcurrentHashMap<>();
    private volatile long anyNanos = System.nanoTime() - SECOND;

    /** The crowd is null unless it is the connection queue that has refused. */
    void refused(Operation operation, long budgetMs, @Nullable Crowd crowd, long now) {
        Spell before = spells.get(operation);
        if (before == null || now - before.lastNanos > SECOND) {
            spells.put(operation, new Spell(budgetMs, crowd, new Ration(now), now));
        } else if (budgetMs >= before.budgetMs / 2 || now - before.forcedNanos > SECOND) {
            before.ration.forced(now);
            spells.put(operation, new Spell(budgetMs, crowd == null ? before.crowd : crowd, before.ration, now));
        } else {
            return;
        }
        anyNanos = now;
    }

    boolean mayRefuse(long now) {
        return now - anyNanos < SECOND;
    }

    /** @param ahead how many requests wait for the end of the loop's turn */
    @Nullable
    Problem refusal(Operation operation, long budgetMs, boolean loopIsLate, int ahead, long now) {
        Spell spell = spells.get(operation);
        if (spell == null || now - spell.lastNanos > SECOND || budgetMs / 2 > spell.budgetMs) {
            return null;
        }
        Crowd crowd = spell.crowd;
        boolean crowded = crowd != null
                && crowd.size() >= (loopIsLate ? PLENTY_WHEN_LATE : PLENTY)
                && crowd.longestWaitNanos(now) / 1_000_000 >= budgetMs / SHORT_WAIT;
        if (crowded) {
            spell.ration.forced(now);
        }
        Problem refusal = crowded ? CROWDED : spell.ration.refuses(loopIsLate ? ahead : 0, now) ? NO_CPU : null;
        if (refusal != null
                && loopIsLate
                && spell.ration.refusedShare() * ONE_IN > 1
                && now - spell.lastNanos > SECOND / 10) {
            spell.lastNanos = now;
            anyNanos = now;
        }
        return refusal;
    }
}
