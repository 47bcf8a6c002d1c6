package dev.curfew.internal.overload;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Who gets a pool's next connection or thread, and who is refused. It has no clock and no lock: each event returns the
 * decisions that follow from it. {@code docs/overload.md} has an example of each rule.
 *
 * <ul>
 *   <li><b>Priority and fair queuing.</b> The highest class goes first, and within it the {@link Lane} that holds least.
 *   <li><b>First come, first served</b> takes over while the {@link Pressure} is tight, as overtaking could then make
 *       somebody late.
 *   <li><b>Adaptive LIFO</b> within a lane that is overloaded. Its oldest waiter is then last, and is refused as soon as
 *       those before it need more time than it has.
 *   <li>A <b>{@link Bulkhead}</b> against slow operations, and <b>{@link Preemption}</b> of stuck statements.
 * </ul>
 */
final class DeadlineQueue<C> {
    /** How often to call {@link #review}, while that {@link #needsReview is needed}. */
    static final long REVIEW_NANOS = 10_000_000;

    /** For each lane. It bounds memory when budgets are long. */
    static final int MOST_WAITERS = 10_000;

    /** Whatever the classes do, jobs get one turn in this many, and up to that share of the pool. */
    private static final int JOB_SHARE = 10;

    /** A caller who has this many in the queue or the pool already waits in the operation's second lane. */
    private static final int HEAVY_FROM = 2;

    /** How long it remembers that an operation has asked or was slow, and whether cancelling has paid. */
    static final long MEMORY_NANOS = 1_000_000_000;

    /** A resource for a waiter. With none, it is a refusal, or for a holder the order to stop. */
    record Decision<C>(Borrower<C> borrower, @Nullable C resource) {}

    private final int capacity;
    private final Map<String, Flow<C>> flows = new HashMap<>();
    private final List<C> idle = new ArrayList<>();
    private final List<Borrower<C>> holders = new ArrayList<>();

    /** In the order of their arrival. */
    private final Set<Borrower<C>> waiters = new LinkedHashSet<>();

    private final Map<Object, Integer> waitersByCaller = new HashMap<>();

    /** Those that have waiters. */
    private final List<Lane<C>> lanes = new ArrayList<>();

    private final Bulkhead<C> bulkhead = new Bulkhead<>();
    private long turns;
    private long returnedNanos;
    private Pressure pressure = Pressure.LOW;

    /** The capacity is how many resources there can be. Each is {@link #add}ed once it exists. */
    DeadlineQueue(int capacity) {
        this.capacity = capacity;
    }

    List<Decision<C>> arrive(Borrower<C> borrower, long now) {
        Claim claim = borrower.claim;
        Flow<C> flow = flows.computeIfAbsent(claim.operation(), first -> new Flow<>(capacity));
        flow.lastClaim = claim;
        flow.lastAskedNanos = now;
        Lane<C> lane = flow.lane(claim.criticality(), claim.kind());
        if (waiters.isEmpty() && !idle.isEmpty() && mayTake(lane)) {
            borrower.join(lane, now);
            return List.of(lend(borrower, now));
        }
        lane = isHeavy(claim) ? flow.lane(claim.criticality(), Claim.Kind.HEAVY_CALLER) : lane;
        borrower.join(lane, now);
        if (lane.size() == 0) {
            lanes.add(lane);
        }
        borrower.turnsBefore = turns;
        lane.add(borrower);
        waiters.add(borrower);
        countCaller(claim, 1);
        List<Decision<C>> decisions = serve(now);
        shed(lane, now, decisions);
        return decisions;
    }

    /** False if the borrower was not waiting. */
    boolean leave(Borrower<C> borrower) {
        if (!waiters.remove(borrower)) {
            return false;
        }
        Lane<C> lane = borrower.lane();
        lane.remove(borrower);
        countCaller(borrower.claim, -1);
        if (lane.size() == 0) {
            lanes.remove(lane);
        }
        pressure = waiters.isEmpty() ? Pressure.LOW : pressure;
        return true;
    }

    /** The resource is null if it has been lost. Work that was cut short says nothing of how long it takes. */
    List<Decision<C>> giveBack(Borrower<C> holder, @Nullable C resource, boolean cutShort, long now) {
        Lane<C> lane = holder.lane();
        lane.held--;

        holders.remove(holder);
        if (resource != null && !cutShort) {
            lane.flow.times.add(now - holder.lentNanos);
            lane.flow.finished++;
        }
        return resource == null ? serve(now) : add(resource, now);
    }

    List<Decision<C>> add(C resource, long now) {
        returnedNanos = now;
        idle.add(resource);
        return serve(now);
    }

    /** Takes a resource out of service, if it is idle. */
    boolean remove(C resource) {
        return idle.remove(resource);
    }

    boolean needsReview() {
        return !waiters.isEmpty() || free() <= 1;
    }

    /** Applies the rules that depend on the time. */
    List<Decision<C>> review(long now) {
        lanes.forEach(lane -> lane.flow.times.refresh());
        holders.forEach(holder -> holder.lane().flow.times.refresh());
        pressure = pressure.next(waiters, capacity, turns, now);
        if (pressure == Pressure.OVERLOADED) {
            lanes.forEach(lane -> lane.chooseOrder(backlogNanos(lane), now));
        }
        bulkhead.review(flows.values(), holders, now);
        List<Decision<C>> decisions = serve(now);
        if (free() <= 1) {
            waiters.stream()
                    .filter(waiter -> isHopeless(waiter, now))
                    .toList()
                    .forEach(late -> refuse(late, now, decisions));
            List.copyOf(lanes).forEach(lane -> shed(lane, now, decisions));
        }
        // Those whom the bulkhead keeps from the last connection may be waiting for stuck ones just as well.
        Lane<C> next = free() == 0 || !idle.isEmpty() ? nextLane(false) : null;
        for (Lane<C> lane : lanes) {
            // The next lane may have time to spare, as a job has, and so never cancel anything.
            boolean stalled = next != null && !next.outranks(lane) && turns == lane.oldest().turnsBefore;
            if (next == null || !(lane.lifo || lane.equals(next) || stalled)) {
                continue;
            }
            for (Borrower<C> victim : lane.flow.preemption.victims(lane, holders, now)) {
                victim.preempted = true;
                bulkhead.foundSlow(victim.lane().flow, lane.flow, now);
                pressure = Pressure.OVERLOADED;
                decisions.add(new Decision<>(victim, null));
            }
        }
        return decisions;
    }

    /** For {@link Admission}: the newest of each overloaded lane whose backlog is too long for it, and that backlog. */
    void forEachBacklog(long now, ObjLongConsumer<Borrower<C>> report) {
        // Beside other lanes, the pressure does not say whose overload it is.
        boolean aloneAndOverloaded = lanes.size() == 1 && pressure == Pressure.OVERLOADED;
        for (Lane<C> lane : lanes) {
            long waitNanos = Math.max(backlogNanos(lane), lane.backlogAtItsPace(capacity, now));
            if ((aloneAndOverloaded || lane.isShedding(now))
                    && lane.kind == Claim.Kind.REQUEST
                    && lane.flow.times.isReliable()
                    && Admission.isTooLong(waitNanos, lane.newest().nanosLeft(now))) {
                lane.shedAt(now); // The gate now sheds in its place, for as long as there is a backlog.
                report.accept(lane.newest(), waitNanos);
            }
        }
    }

    private boolean mayTake(Lane<C> lane) {
        return free() > 1 || bulkhead.allowsLast(lane, holders);
    }

    private List<Decision<C>> serve(long now) {
        List<Decision<C>> decisions = new ArrayList<>(1);
        for (Borrower<C> next = nextWaiter(); next != null; next = nextWaiter()) {
            // The last waiter gets its chance whatever the odds: that is how a lane learns that it is quick again.
            if (waiters.size() > 1 && isHopeless(next, now)) {
                refuse(next, now, decisions);
                pressure = Pressure.OVERLOADED; // No review may ever see one who is late.
            } else {
                leave(next);
                decisions.add(lend(next, now));
            }
        }
        return decisions;
    }

    /** Null if there is nobody to serve, or nothing to serve with. */
    private @Nullable Borrower<C> nextWaiter() {
        if (idle.isEmpty()) {
            return null;
        } else if (pressure == Pressure.TIGHT) {
            return lanes.stream()
                    .map(Lane::next)
                    .filter(waiter -> waiter.claim.isUnderWay())
                    .findFirst()
                    .orElse(waiters.iterator().next());
        }
        Lane<C> lane = nextLane(true);
        return lane == null ? null : lane.next();
    }

    /** Equals take turns. */
    private @Nullable Lane<C> nextLane(boolean obeysBulkhead) {
        Lane<C> best = null;
        for (Lane<C> lane : lanes) {
            // A request that has been served before may be holding another connection, so nothing is kept from it.
            if (obeysBulkhead && !mayTake(lane) && !lane.next().claim.returning()) {
                continue;
            } else if (lane.kind == Claim.Kind.JOB
                    && turns - lane.lastTurn >= JOB_SHARE
                    && lane.held * JOB_SHARE < capacity) {
                return lane;
            }
            if (best == null
                    || lane.outranks(best)
                    || (!best.outranks(lane)
                            && (lane.held < best.held || (lane.held == best.held && lane.lastTurn < best.lastTurn)))) {
                best = lane;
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
        Lane<C> lane = borrower.lane();
        lane.held++;

        lane.served += borrower.claim.returning() && lane.kind.isRefusable() ? 0 : 1;
        lane.lastTurn = ++turns;
        borrower.lentNanos = now;
        holders.add(borrower);
        return new Decision<>(borrower, idle.remove(best));
    }

    /**
     * Whether it has less time than even quick work takes. If nothing has come back since it asked, that is not for load,
     * and it is left to its 504: the Retry-After of a 503 would only keep its caller from trying another pod.
     */
    private boolean isHopeless(Borrower<C> waiter, long now) {
        Lane<C> lane = waiter.lane();
        return lane.kind.isRefusable()
                && lane.flow.times.isReliable()
                && waiter.nanosLeft(now) < lane.flow.times.quick()
                && returnedNanos - waiter.askedNanos >= 0;
    }

    private void shed(Lane<C> lane, long now, List<Decision<C>> decisions) {
        while (lane.kind.isRefusable()
                && (lane.size() > MOST_WAITERS
                        || (lane.lifo
                                && lane.flow.times.isReliable()
                                && lane.size() > 1
                                && free() <= 1
                                && backlogNanos(lane) + lane.flow.times.usual()
                                        > lane.oldest().nanosLeft(now)))) {
            refuse(lane.oldest(), now, decisions);
        }
    }

    private void refuse(Borrower<C> waiter, long now, List<Decision<C>> decisions) {
        waiter.lane().shedAt(now);
        leave(waiter);
        decisions.add(new Decision<>(waiter, null));
    }

    /**
     * How long the lane needs for all of its waiters, if nobody else comes. A higher lane delays it by all of its work, and an
     * equal one by no more than it has itself.
     */
    private long backlogNanos(Lane<C> lane) {
        long work = 0;
        for (Lane<C> other : lanes) {
            if (other.outranks(lane)) {
                work += other.workNanos();
            } else if (!lane.outranks(other)) {
                work += Math.min(other.workNanos(), lane.workNanos());
            }
        }
        return work / capacity;
    }

    private boolean isHeavy(Claim claim) {
        Object caller = claim.caller();
        if (caller == null || claim.kind() != Claim.Kind.REQUEST || claim.returning()) {
            return false;
        }
        int own = waitersByCaller.getOrDefault(caller, 0);
        for (int i = 0; i < holders.size() && own < HEAVY_FROM; i++) {
            own += caller.equals(holders.get(i).claim.caller()) ? 1 : 0;
        }
        return own >= HEAVY_FROM;
    }

    private void countCaller(Claim claim, int change) {
        if (claim.caller() != null) {
            waitersByCaller.merge(claim.caller(), change, (before, by) -> before + by == 0 ? null : before + by);
        }
    }

    private int free() {
        return capacity - holders.size();
    }

    int idle() {
        return idle.size();
    }

    List<Borrower<C>> holders() {
        return holders;
    }

    Set<Borrower<C>> waiters() {
        return waiters;
    }

    List<Lane<C>> lanes() {
        return lanes;
    }

    Pressure pressure() {
        return pressure;
    }

    long slowOperations() {
        return needsReview() ? bulkhead.slowOperations() : 0;
    }
}
