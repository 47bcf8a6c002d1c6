package dev.curfew.postgres;

import dev.curfew.postgres.QueuePolicy.Verdict;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who gets which connection, and who is refused. It has no clock, no lock and no I/O: each event returns the decisions
 * that follow from it. A connection is always either idle here or counted as held by exactly one lane.
 */
final class ConnectionQueue<C> {
    static final int MAX_WAITERS_PER_LANE = 1000;
    private static final long QUICK_NANOS = 20_000_000;
    private static final long JUST_COME_NANOS = 5_000_000;

    /** Someone who wants a connection. */
    interface Borrower<C> {
        /** The preference from which a connection needs no change of timeout. */
        int FITS = 2;

        Lane<C> lane();

        long askedNanos();

        long dueNanos();

        /** How well a connection suits, from 0 to 3. */
        int preference(C connection, long nowNanos);
    }

    /** A loan, or a refusal if there is no connection. */
    record Decision<C>(Borrower<C> borrower, @Nullable C connection) {}

    /** One operation's waiters, and what is known of its queries. */
    static final class Lane<C> {
        private final ArrayDeque<Borrower<C>> waiters = new ArrayDeque<>();
        private final boolean background;
        private int held;
        private long needNanos;
        private long lastTurn;

        Lane(boolean background) {
            this.background = background;
        }

        /** Rises slowly, so that one stall refuses nobody, and falls quickly. Cut-short work gives a lower bound. */
        private void observe(long heldNanos, boolean cutShort) {
            if (heldNanos > needNanos) {
                needNanos += (heldNanos - needNanos) / 16;
            } else if (!cutShort) {
                needNanos -= (needNanos - heldNanos) / 4;
            }
        }
    }

    private final QueuePolicy policy;
    private final List<C> idle = new ArrayList<>();
    /** The lanes that have waiters. */
    private final List<Lane<C>> waiting = new ArrayList<>();

    private int held;
    private long turns;

    ConnectionQueue(QueuePolicy policy) {
        this.policy = policy;
    }

    int idle() {
        return idle.size();
    }

    int held() {
        return held;
    }

    List<Decision<C>> arrive(Borrower<C> borrower, long now) {
        Lane<C> lane = borrower.lane();
        if (lane.waiters.isEmpty() && mayTake(lane)) {
            return List.of(lend(borrower, now));
        }
        if (isHopeless(borrower, now)) {
            return List.of(new Decision<>(borrower, null));
        }
        if (lane.waiters.isEmpty()) {
            waiting.add(lane);
        }
        lane.waiters.addLast(borrower);
        List<Decision<C>> decisions = new ArrayList<>(0);
        while (lane.waiters.size() > MAX_WAITERS_PER_LANE || judgeOldest(lane, now) == Verdict.REFUSE) {
            Borrower<C> oldest = lane.waiters.getFirst();
            leave(oldest);
            decisions.add(new Decision<>(oldest, null));
        }
        return decisions;
    }

    void leave(Borrower<C> borrower) {
        Lane<C> lane = borrower.lane();
        boolean found = borrower.equals(lane.waiters.peekLast())
                ? lane.waiters.removeLastOccurrence(borrower)
                : lane.waiters.remove(borrower);
        if (found && lane.waiters.isEmpty()) {
            waiting.remove(lane);
        }
    }

    /** Ends a loan. The connection is null if it has been lost. */
    List<Decision<C>> giveBack(@Nullable C connection, Lane<C> lane, long heldNanos, boolean cutShort, long now) {
        lane.held--;
        held--;
        if (connection != null) {
            lane.observe(heldNanos, cutShort);
            idle.add(connection);
        }
        return serve(now);
    }

    List<Decision<C>> add(C connection, long now) {
        idle.add(connection);
        return serve(now);
    }

    /** Takes a connection out of service, if it is idle. */
    boolean remove(C connection) {
        return idle.remove(connection);
    }

    /** Refuses those who have become hopeless while they waited, or everyone. */
    List<Decision<C>> review(boolean everyone, long now) {
        List<Decision<C>> decisions = serve(now);
        for (Lane<C> lane : waiting) {
            lane.waiters.removeIf(
                    waiter -> (everyone || isHopeless(waiter, now)) && decisions.add(new Decision<>(waiter, null)));
        }
        waiting.removeIf(lane -> lane.waiters.isEmpty());
        return decisions;
    }

    private List<Decision<C>> serve(long now) {
        List<Decision<C>> decisions = new ArrayList<>(1);
        for (Lane<C> lane = nextLane(); lane != null; lane = nextLane()) {
            Borrower<C> next = judgeOldest(lane, now) == Verdict.IN_ORDER ? inOrder(lane, now) : lane.waiters.getLast();
            leave(next);
            // The last waiter gets its chance whatever the odds: that is how a lane learns that it is fast again.
            boolean passOver = !lane.waiters.isEmpty() && isHopeless(next, now);
            decisions.add(passOver ? new Decision<>(next, null) : lend(next, now));
        }
        return decisions;
    }

    /** The lane that holds the fewest connections; equals take turns. */
    private @Nullable Lane<C> nextLane() {
        Lane<C> best = null;
        for (Lane<C> lane : waiting) {
            if (mayTake(lane)
                    && (best == null
                            || lane.held < best.held
                            || (lane.held == best.held && lane.lastTurn < best.lastTurn))) {
                best = lane;
            }
        }
        return best;
    }

    /** The last idle connection is kept from jobs, and from a lane that has some and is slow or has all the rest. */
    private boolean mayTake(Lane<C> lane) {
        if (idle.size() != 1 || held == 0) {
            return !idle.isEmpty();
        }
        return !lane.background && (lane.held == 0 || (lane.held < held && lane.needNanos < QUICK_NANOS));
    }

    private boolean isHopeless(Borrower<C> waiter, long now) {
        return policy.judge(waiter.dueNanos() - now, waiter.lane().needNanos, 0) == Verdict.REFUSE;
    }

    private Verdict judgeOldest(Lane<C> lane, long now) {
        if (lane.waiters.isEmpty()) {
            return Verdict.IN_ORDER;
        }
        int connections = Math.max(1, Math.max(lane.held, (held + idle.size()) / (waiting.size() + 1)));
        long backlog = (lane.waiters.size() - 1) * lane.needNanos / connections;
        return policy.judge(lane.waiters.getFirst().dueNanos() - now, lane.needNanos, backlog);
    }

    /** The oldest, unless all have only just come and another can use an idle connection's timeout as it is. */
    private Borrower<C> inOrder(Lane<C> lane, long now) {
        Borrower<C> oldest = lane.waiters.getFirst();
        if (now - oldest.askedNanos() < JUST_COME_NANOS) {
            for (Borrower<C> waiter : lane.waiters) {
                for (C connection : idle) {
                    if (waiter.preference(connection, now) >= Borrower.FITS) {
                        return waiter;
                    }
                }
            }
        }
        return oldest;
    }

    /** Among equals, the connection that was used last, whose backend is still in the processor's cache. */
    private Decision<C> lend(Borrower<C> borrower, long now) {
        int best = idle.size() - 1;
        int bestScore = -1;
        for (int i = best; i >= 0 && bestScore < 3 && idle.size() > 1; i--) {
            int score = borrower.preference(idle.get(i), now);
            if (score > bestScore) {
                best = i;
                bestScore = score;
            }
        }
        borrower.lane().held++;
        borrower.lane().lastTurn = ++turns;
        held++;
        return new Decision<>(borrower, idle.remove(best));
    }
}
