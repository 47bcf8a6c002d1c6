package dev.curfew.internal.overload;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.curfew.deadline.Criticality;
import dev.curfew.internal.overload.DeadlineQueue.Decision;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.telemetry.Meters;
import dev.curfew.problem.Problem;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lends one pool's connections or threads. It asks its queue under one short lock, and carries out the decisions outside it. */
public class Allocator<C> {
    /** What is lent, and the {@code reason} of a 503 for want of it. */
    public enum Resource {
        JDBC("queue"),
        REACTIVE("queue"),
        WORKERS("workers"),
        CLIENT("client");

        private final String reason;

        Resource(String reason) {
            this.reason = reason;
        }
    }

    private record OperationMeters(LongConsumer waits, Runnable refusals) {}

    private static final Problem HEAVY_CALLER = Budget.overloaded("caller");
    private static final Problem OUTLIER = Budget.overloaded("outlier");
    private static final AtomicInteger MADE = new AtomicInteger();

    /** Stands for this allocator among those that have served a request. */
    private final long mark = 1L << MADE.getAndIncrement();

    private final Resource resource;
    private final Problem shortage;
    private final String name;
    private final Meters meters;
    private final LongSupplier clock;
    private final DeadlineQueue<C> queue;
    private final Map<String, OperationMeters> byOperation = new ConcurrentHashMap<>();
    private boolean reviewing;

    public Allocator(Resource resource, String name, int capacity, Meters meters, LongSupplier clock) {
        this.resource = resource;
        this.shortage = Budget.overloaded(resource.reason);
        this.name = name;
        this.meters = meters;
        this.clock = clock;
        this.queue = new DeadlineQueue<>(capacity);
        gauge("waiters", () -> queue.waiters().size());
        gauge("lifo", () -> queue.lanes().stream().filter(lane -> lane.lifo).count());
        gauge("pressure", () -> queue.pressure().level);
        gauge("bulkhead", queue::slowOperations);
        gauge(
                "preempted",
                () -> queue.holders().stream()
                        .filter(holder -> holder.preempted)
                        .count());
        metersOf("none");
    }

    /** For a pool that is not ours: it lends one permit for each of its connections or threads. */
    public static Allocator<Object> ofPermits(
            Resource resource, String name, int capacity, Meters meters, LongSupplier clock) {
        var permits = new Allocator<>(resource, name, capacity, meters, clock);
        Stream.generate(Object::new).limit(capacity).forEach(permits::add);
        return permits;
    }

    private void gauge(String state, Supplier<Number> value) {
        Supplier<Number> locked = () -> {
            synchronized (queue) {
                return value.get();
            }
        };
        meters.gauge(
                "curfew.queue." + state, locked, "resource", resource.name().toLowerCase(Locale.ROOT), "name", name);
    }

    private OperationMeters metersOf(String operation) {
        OperationMeters known = byOperation.get(operation);
        return known != null
                ? known
                : byOperation.computeIfAbsent(operation, first -> {
                    Meters used = resource == Resource.JDBC || resource == Resource.REACTIVE ? meters : new Meters();
                    String[] tags = {"operation", operation, "datasource", name};
                    return new OperationMeters(
                            used.timer("curfew.db.queue.wait", Meters.Buckets.COARSE, tags),
                            used.counter("curfew.db.refusals", tags));
                });
    }

    final Claim claimOf(@Nullable AbstractScope scope, @Nullable StopToken token, long earlyNanos) {
        if (scope == null || (token == null && !scope.root().operation().takesTurns())) {
            return new Claim("none", Criticality.NORMAL, Claim.Kind.NO_DEADLINE, null, 0, false);
        }
        AbstractScope request = scope.root();
        Claim.Kind kind = token == null || !token.scope().hasDeadline()
                ? Claim.Kind.NO_DEADLINE
                : token.isForCleanUp() || request.hasBegun()
                        ? Claim.Kind.BEGUN
                        : scope.isJob() ? Claim.Kind.JOB : Claim.Kind.REQUEST;
        long dueNanos = token == null ? 0 : token.deadlineNanos() - earlyNanos;
        return new Claim(
                scope.operation().name(),
                request.criticality(),
                kind,
                scope.owner(),
                dueNanos,
                request.wasServedBy(mark));
    }

    /** Returns whether it was served at once. */
    public final boolean borrow(Borrower<C> borrower) {
        List<Decision<C>> decisions;
        boolean startsReviews;
        synchronized (queue) {
            decisions = queue.arrive(borrower, clock.getAsLong());
            startsReviews = !reviewing && borrower.scope != null && queue.needsReview();
            reviewing |= startsReviews;
        }
        if (startsReviews) {
            reviewLater(requireNonNull(borrower.scope).timers());
        }
        carryOut(decisions);
        return !decisions.isEmpty()
                && decisions.get(0).borrower().equals(borrower)
                && decisions.get(0).resource() != null;
    }

    private void reviewLater(ScheduledExecutorService timers) {
        timers.schedule(() -> review(timers), DeadlineQueue.REVIEW_NANOS, NANOSECONDS);
    }

    private void review(ScheduledExecutorService timers) {
        List<Decision<C>> decisions;
        synchronized (queue) {
            long now = clock.getAsLong();
            decisions = queue.review(now);
            queue.forEachBacklog(
                    now, (newest, waitNanos) -> requireNonNull(newest.scope).reportBacklog(waitNanos));
            reviewing = queue.needsReview();
            if (reviewing) {
                reviewLater(timers);
            }
        }
        carryOut(decisions);
    }

    /** False if it was not waiting. */
    public final boolean withdraw(Borrower<C> borrower) {
        synchronized (queue) {
            return queue.leave(borrower);
        }
    }

    /** For a waiter that no longer has a deadline. */
    public final void liftDeadline(Borrower<C> borrower) {
        decide(now -> {
            if (!queue.leave(borrower)) {
                return List.of();
            }
            borrower.claim = claimOf(borrower.scope, null, 0);
            return queue.arrive(borrower, now);
        });
    }

    /** The resource is null if it has been lost. */
    public final void giveBack(Borrower<C> holder, @Nullable C held, boolean cutShort) {
        decide(now -> queue.giveBack(holder, held, cutShort, now));
    }

    public void add(C idle) {
        decide(now -> queue.add(idle, now));
    }

    public final void refuseEveryone(Throwable reason) {
        List<Borrower<C>> refused;
        synchronized (queue) {
            refused = List.copyOf(queue.waiters());
            refused.forEach(queue::leave);
        }
        refused.forEach(waiter -> waiter.refuse(reason));
    }

    public final boolean removeIfIdle(C idle) {
        synchronized (queue) {
            return queue.remove(idle);
        }
    }

    public final int waiters() {
        synchronized (queue) {
            return queue.waiters().size();
        }
    }

    public final int idle() {
        synchronized (queue) {
            return queue.idle();
        }
    }

    public final List<Borrower<C>> holders() {
        synchronized (queue) {
            return List.copyOf(queue.holders());
        }
    }

    private void decide(LongFunction<List<Decision<C>>> event) {
        List<Decision<C>> decisions;
        synchronized (queue) {
            decisions = event.apply(clock.getAsLong());
        }
        carryOut(decisions);
    }

    private void carryOut(List<Decision<C>> decisions) {
        for (Decision<C> decision : decisions) {
            Borrower<C> borrower = decision.borrower();
            AbstractScope scope = borrower.scope;
            OperationMeters counted =
                    metersOf(scope == null ? "none" : scope.operation().name());
            C lent = decision.resource();
            if (lent != null) {
                counted.waits().accept(borrower.lentNanos - borrower.askedNanos);
                if (scope != null) {
                    scope.root().servedBy(mark);
                }
                borrower.lend(lent);
                continue;
            }
            if (!borrower.preempted && scope != null && scope.root().hasBegun()) {
                borrower.claim = borrower.claim.begun(); // Another branch of its request has written meanwhile.
                borrow(borrower);
                continue;
            }
            counted.refusals().run();
            if (borrower.preempted) {
                requireNonNull(scope).preempt(OUTLIER, borrower::isPreemptible);
            } else {
                borrower.refuse(borrower.lane().kind == Claim.Kind.HEAVY_CALLER ? HEAVY_CALLER : shortage);
            }
        }
    }
}
