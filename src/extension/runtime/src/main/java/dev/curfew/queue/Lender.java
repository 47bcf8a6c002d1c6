package dev.curfew.queue;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.StopToken;
import dev.curfew.problem.Problem;
import dev.curfew.queue.ConnectionQueue.Decision;
import dev.curfew.telemetry.Meters;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lends one datasource's connections. It asks the queue under one short lock, and carries out the decisions outside it. */
public class Lender<C> {
    /** How often to call {@link #review}, for a pool whose statements can yield. JDBC's cannot. */
    public static final long REVIEW_MS = 20;

    private static final Problem NO_CONNECTION = Budget.overloaded("queue");
    private static final Problem GREEDY = Budget.overloaded("caller");
    private static final Problem OUTLIER = Budget.overloaded("outlier");

    private final Meters meters;
    private final String datasource;
    private final ConnectionQueue<C> queue;
    private final Lane<C> patient = new Lane<>(Lane.Kind.PATIENT);
    private final Map<String, Lane<C>> lanes = new ConcurrentHashMap<>();

    /**
     * @param capacity how many connections there can be, if they are opened on demand, and otherwise zero
     * @param keepsOneBack whether the last free connection is kept for an operation that has none
     */
    public Lender(String datasource, int capacity, boolean keepsOneBack, Meters meters) {
        this.meters = meters;
        this.datasource = datasource;
        this.queue = new ConnectionQueue<>(QueuePolicy.DEFAULT, capacity, keepsOneBack);
        measure(patient, "none");
    }

    /** Clean-up is never refused for load. */
    final Lane<C> laneOf(@Nullable StopToken token) {
        if (token == null || token.isForCleanUp() || !token.scope().hasDeadline()) {
            return patient;
        }
        Scope scope = token.scope();
        Lane<C> known = lanes.get(scope.operation().name());
        return known != null
                ? known
                : lanes.computeIfAbsent(
                        scope.operation().name(),
                        name -> measure(new Lane<>(scope.isJob() ? Lane.Kind.JOBS : Lane.Kind.CALLERS), name));
    }

    private Lane<C> measure(Lane<C> lane, String operation) {
        lane.waits = meters.timer(
                "curfew.db.queue.wait", Meters.Buckets.COARSE, "operation", operation, "datasource", datasource);
        lane.refusals = meters.counter("curfew.db.refusals", "operation", operation, "datasource", datasource);
        return lane;
    }

    /** Returns whether it got its connection at once. */
    public boolean borrow(Borrower<C> borrower) {
        return decide(() -> {
            if (queue.idle() <= 1 && isAwaited(borrower)) {
                borrower.lane = patient; // It must not wait for a connection that is kept from it.
            }
            return queue.arrive(borrower, System.nanoTime());
        });
    }

    private boolean isAwaited(Borrower<C> borrower) {
        for (Borrower<C> holder : queue.holders()) {
            if (holder.waitsFor(borrower)) {
                return true;
            }
        }
        return false;
    }

    /** False if it was not waiting. */
    public final synchronized boolean withdraw(Borrower<C> borrower) {
        return queue.leave(borrower);
    }

    /** For a waiter that no longer has a deadline. */
    public final void makePatient(Borrower<C> borrower) {
        decide(() -> {
            if (borrower.lane.equals(patient) || !queue.leave(borrower)) {
                return List.of();
            }
            borrower.lane = patient;
            return queue.arrive(borrower, System.nanoTime());
        });
    }

    /** The connection is null if it has been lost. */
    public final void giveBack(Borrower<C> holder, @Nullable C connection, boolean cutShort) {
        decide(() -> queue.giveBack(holder, connection, cutShort, System.nanoTime()));
    }

    public void add(C connection) {
        decide(() -> queue.add(connection, System.nanoTime()));
    }

    public final void review() {
        decide(() -> queue.review(System.nanoTime()));
    }

    public final void refuseEveryone(Throwable reason) {
        List<Decision<C>> refused;
        synchronized (this) {
            refused = queue.refuseEveryone();
        }
        refused.forEach(decision -> decision.borrower().refuse(reason));
    }

    public final synchronized boolean removeIfIdle(C connection) {
        return queue.remove(connection);
    }

    public final synchronized int waiters() {
        return queue.waiters();
    }

    public final synchronized int idle() {
        return queue.idle();
    }

    public final synchronized List<Borrower<C>> holders() {
        return List.copyOf(queue.holders());
    }

    /** What a waiter that is refused is told. */
    protected Throwable noConnection() {
        return NO_CONNECTION;
    }

    private Throwable turnAway(Borrower<C> waiter) {
        Scope asker = waiter.asker;
        if (asker != null && waiter.lane.kind == Lane.Kind.CALLERS) {
            asker.turnedAway(waiter.lane);
        }
        return waiter.lane.kind == Lane.Kind.GREEDY ? GREEDY : noConnection();
    }

    private boolean decide(Supplier<List<Decision<C>>> event) {
        List<Decision<C>> decisions;
        synchronized (this) {
            decisions = event.get();
        }
        boolean lent = false;
        for (Decision<C> decision : decisions) {
            Borrower<C> borrower = decision.borrower();
            Lane<C> counted = borrower.lane.main;
            C connection = decision.connection();
            if (connection == null) {
                counted.refusals.run();
                borrower.refuse(borrower.evicted ? OUTLIER : turnAway(borrower));
            } else {
                lent = true;
                counted.waits.accept(borrower.lentNanos - borrower.askedNanos);
                borrower.lend(connection);
            }
        }
        return lent;
    }
}
