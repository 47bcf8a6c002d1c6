package dev.curfew.queue;

import dev.curfew.queue.QueuePolicy.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Who gets which connection, who is refused, and who must give one up. It has no clock, no lock and no I/O: each event
 * returns the decisions that follow from it. A connection is always either idle here or held by exactly one borrower.
 */
final class ConnectionQueue<C> {
    static final int MAX_WAITERS_PER_LANE = 1000;

    private static final long QUICK_NANOS = 20_000_000;
    /** A waiter may be passed over until it has spent this part of its time. */
    private static final int JUST_COME = 50;

    /** A loan. With no connection it is a refusal, or for a holder the order to stop. */
    record Decision<C>(Borrower<C> borrower, @Nullable C connection) {}

    private final QueuePolicy policy;
    private final List<C> idle = new ArrayList<>();
    private final List<Borrower<C>> holders = new ArrayList<>();

    /** The lanes that have waiters. */
    private final List<Lane<C>> waiting = new ArrayList<>();

    /** How many connections there can be, if more are opened on demand. Otherwise zero. */
    private final int capacity;

    private final boolean keepsOneBack;
    private long turns;
    private long returnedNanos;

    ConnectionQueue(QueuePolicy policy, int capacity, boolean keepsOneBack) {
        this.keepsOneBack = keepsOneBack;
        this.policy = policy;
        this.capacity = capacity;
    }

    int idle() {
        return idle.size();
    }

    List<Borrower<C>> holders() {
        return holders;
    }

    int waiters() {
        return waiting.stream().mapToInt(lane -> lane.waiters.size()).sum();
    }

    List<Decision<C>> arrive(Borrower<C> borrower, long now) {
        if (isGreedy(borrower)) {
            borrower.lane = borrower.lane.greedy;
        }
        Lane<C> lane = borrower.lane;
        if (lane.waiters.isEmpty() && mayTake(lane)) {
            return List.of(lend(borrower, now));
        }
        if (isHopeless(borrower, now) && free() <= 1) {
            return List.of(new Decision<>(borrower, null));
        }
        if (lane.waiters.isEmpty()) {
            waiting.add(lane);
        }
        lane.waiters.addLast(borrower);
        lane.noteOldest();
        List<Decision<C>> decisions = new ArrayList<>(0);
        while (judgeOldest(lane, now) == Verdict.REFUSE) {
            Borrower<C> oldest = lane.waiters.getFirst();
            leave(oldest);
            decisions.add(new Decision<>(oldest, null));
        }
        return decisions;
    }

    /** False if the borrower was not waiting. */
    boolean leave(Borrower<C> borrower) {
        Lane<C> lane = borrower.lane;
        boolean found = borrower.equals(lane.waiters.peekLast())
                ? lane.waiters.removeLastOccurrence(borrower)
                : lane.waiters.remove(borrower);
        lane.noteOldest();
        if (found && lane.waiters.isEmpty()) {
            waiting.remove(lane);
        }
        return found;
    }

    /** Ends a loan. The connection is null if it has been lost. */
    List<Decision<C>> giveBack(Borrower<C> holder, @Nullable C connection, boolean cutShort, long now) {
        holder.lane.held--;
        holders.remove(holder);
        if (connection != null) {
            holder.lane.observe(now - holder.lentNanos, cutShort, now);
            holder.lane.main.count(now - holder.lentNanos, holder.evicted && cutShort);
            return add(connection, now);
        }
        return serve(now);
    }

    List<Decision<C>> add(C connection, long now) {
        returnedNanos = now;
        idle.add(connection);
        return serve(now);
    }

    /**
     * Whether the waiter has spent most of its time, in which no connection has come back. That is not for load, so it is
     * left to its 504: the Retry-After of a 503 would only keep its caller from trying another pod.
     */
    private boolean hasWaitedInVain(Borrower<C> waiter, long now) {
        return returnedNanos - waiter.askedNanos < 0
                && (now - waiter.askedNanos) * 4 > (waiter.dueNanos - waiter.askedNanos) * 3;
    }

    /** Takes a connection out of service, if it is idle. */
    boolean remove(C connection) {
        return idle.remove(connection);
    }

    /** Refuses those who have become hopeless while they waited, and makes room for those who soon would be. */
    List<Decision<C>> review(long now) {
        List<Decision<C>> decisions = serve(now);

        if (free() <= 1) {
            refuse(waiter -> isHopeless(waiter, now), decisions);
            evictOutliers(now, decisions);
        }
        return decisions;
    }

    List<Decision<C>> refuseEveryone() {
        List<Decision<C>> decisions = new ArrayList<>();
        refuse(waiter -> true, decisions);
        return decisions;
    }

    private void refuse(Predicate<Borrower<C>> who, List<Decision<C>> decisions) {
        for (Lane<C> lane : waiting) {
            lane.waiters.removeIf(waiter -> who.test(waiter) && decisions.add(new Decision<>(waiter, null)));
            lane.noteOldest();
        }
        waiting.removeIf(lane -> lane.waiters.isEmpty());
    }

    /**
     * One outlier, the oldest first, yields for each caller who has spent a fifth of its time waiting. If that does not
     * keep up, and one has spent two fifths, so does whatever has run longer than is typical.
     */
    private void evictOutliers(long now, List<Decision<C>> decisions) {
        if (holders.stream().noneMatch(holder -> holder.lane.isBeyondTypical(now - holder.lentNanos))) {
            return;
        }
        long wanted = callersWhoHaveSpent(1, now);
        boolean pressed = wanted > 0 && callersWhoHaveSpent(2, now) > 0;
        for (Borrower<C> holder : holders) {
            long heldNanos = now - holder.lentNanos;
            if (holder.evicted) {
                wanted--;
            } else if (wanted > 0
                    && holder.canYield()
                    && (pressed ? holder.lane.isBeyondTypical(heldNanos) : holder.lane.isOutlier(heldNanos))) {
                wanted--;
                holder.evicted = true;
                decisions.add(new Decision<>(holder, null));
            }
        }
    }

    private long callersWhoHaveSpent(int fifths, long now) {
        return waiting.stream()
                .filter(lane -> lane.kind == Lane.Kind.CALLERS || lane.kind == Lane.Kind.GREEDY)
                .flatMap(lane -> lane.waiters.stream())
                .filter(waiter -> (now - waiter.askedNanos) * 5 > (waiter.dueNanos - waiter.askedNanos) * fifths)
                .count();
    }

    /** Only once the pool is half full, as until then nobody is in anybody's way. */
    private boolean isGreedy(Borrower<C> borrower) {
        int own = 0;
        if (borrower.owner != null && holders.size() >= free()) {
            for (Borrower<C> holder : holders) {
                own += holder.lane.main.equals(borrower.lane) && borrower.owner.equals(holder.owner) ? 1 : 0;
            }
        }
        return own >= 2;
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

    /** The last free connection is kept from jobs, and from a lane that has some and is slow or has all the rest. */
    private boolean mayTake(Lane<C> lane) {
        if (idle.isEmpty() || free() > 1 || holders.isEmpty() || !keepsOneBack || lane.kind == Lane.Kind.PATIENT) {
            return !idle.isEmpty();
        }
        int held = lane.held + (lane.kind == Lane.Kind.GREEDY ? lane.main.held : 0);
        return lane.kind != Lane.Kind.JOBS && (held == 0 || (held < holders.size() && lane.needNanos < QUICK_NANOS));
    }

    private int free() {
        return Math.max(idle.size(), capacity - holders.size());
    }

    private boolean isHopeless(Borrower<C> waiter, long now) {
        return waiter.lane.kind != Lane.Kind.PATIENT
                && !hasWaitedInVain(waiter, now)
                && policy.judge(waiter.dueNanos - now, waiter.lane.needNanos, 0) == Verdict.REFUSE;
    }

    private Verdict judgeOldest(Lane<C> lane, long now) {
        if (lane.waiters.size() <= free() - idle.size() || lane.kind == Lane.Kind.PATIENT) {
            return Verdict.IN_ORDER;
        }
        if (lane.waiters.size() > MAX_WAITERS_PER_LANE) {
            return Verdict.REFUSE;
        }
        if (hasWaitedInVain(lane.waiters.getFirst(), now)) {
            return Verdict.NEWEST_FIRST;
        }
        int connections = Math.max(1, Math.max(lane.held, (holders.size() + free()) / (waiting.size() + 1)));
        long backlog = (lane.waiters.size() - 1) * lane.needNanos / connections;
        return policy.judge(lane.waiters.getFirst().dueNanos - now, lane.needNanos, backlog);
    }

    /** The oldest, unless all have only just come and an idle connection suits another better. */
    private Borrower<C> inOrder(Lane<C> lane, long now) {
        Borrower<C> oldest = lane.waiters.getFirst();
        Borrower<C> best = oldest;
        if ((now - oldest.askedNanos) * JUST_COME < oldest.dueNanos - oldest.askedNanos
                && lane.kind != Lane.Kind.PATIENT) {
            int bestScore = -1;
            for (Borrower<C> waiter : lane.waiters) {
                for (C connection : idle) {
                    int score = waiter.preference(connection, now);
                    if (score == Borrower.SUITS_BEST) {
                        return waiter;
                    } else if (score > bestScore) {
                        best = waiter;
                        bestScore = score;
                    }
                }
            }
        }
        return best;
    }

    /** Among equals, the connection that was used last, whose backend is still in the processor's cache. */
    private Decision<C> lend(Borrower<C> borrower, long now) {
        int best = idle.size() - 1;
        int bestScore = -1;
        for (int i = best; i >= 0 && bestScore < Borrower.SUITS_BEST && idle.size() > 1; i--) {
            int score = borrower.preference(idle.get(i), now);
            if (score > bestScore) {
                best = i;
                bestScore = score;
            }
        }
        borrower.lane.held++;
        borrower.lane.lastTurn = ++turns;
        borrower.lentNanos = now;
        holders.add(borrower);
        return new Decision<>(borrower, idle.remove(best));
    }
}
