package dev.curfew.postgres;

import dev.curfew.deadline.Buckets;
import dev.curfew.deadline.Scope;
import dev.curfew.postgres.ConnectionQueue.Decision;
import dev.curfew.postgres.ConnectionQueue.Lane;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Lends connections: it asks the queue under one short lock, and carries out the decisions outside it. */
@Singleton
final class Connections {
    private final ConnectionQueue<Session> queue = new ConnectionQueue<>(QueuePolicy.DEFAULT);
    private final Map<String, Share> shares = new ConcurrentHashMap<>();
    private final MeterRegistry metrics;
    private volatile boolean down;

    /** One operation's lane and meters. */
    record Share(Lane<Session> lane, Timer waits, Counter refusals) {}

    Connections(MeterRegistry metrics) {
        this.metrics = metrics;
        gauge("idle", queue::idle);
        gauge("busy", queue::held);
    }

    private void gauge(String state, Supplier<Number> count) {
        Gauge.builder("curfew.db.connections", count).tag("state", state).register(metrics);
    }

    Share shareOf(Scope scope) {
        Share known = shares.get(scope.operation().name());
        return known != null
                ? known
                : shares.computeIfAbsent(scope.operation().name(), name -> newShare(name, scope.isJob()));
    }

    private Share newShare(String operation, boolean background) {
        return new Share(
                new Lane<>(background),
                Buckets.coarse("curfew.db.queue.wait")
                        .tag("operation", operation)
                        .register(metrics),
                metrics.counter("curfew.db.refusals", "operation", operation));
    }

    void borrow(Loan<?> loan) {
        if (down) {
            loan.refuse(SqlFailures.UNAVAILABLE);
        } else {
            decide(() -> queue.arrive(loan, System.nanoTime()));
        }
    }

    synchronized void withdraw(Loan<?> loan) {
        queue.leave(loan);
    }

    /** Called on the session's loop, where it is also closed, so a closed one never becomes idle. */
    void giveBack(Session session, Lane<Session> lane, long heldNanos, boolean cutShort) {
        decide(() -> queue.giveBack(session.isClosed() ? null : session, lane, heldNanos, cutShort, System.nanoTime()));
    }

    void add(Session session) {
        down = false;
        decide(() -> queue.add(session, System.nanoTime()));
    }

    synchronized boolean removeIfIdle(Session session) {
        return queue.remove(session);
    }

    /** While there is no connection and none can be made, nobody waits. */
    void review(boolean unreachable) {
        down = unreachable;
        decide(() -> queue.review(unreachable, System.nanoTime()));
    }

    private void decide(Supplier<List<Decision<Session>>> event) {
        List<Decision<Session>> decisions;
        synchronized (this) {
            decisions = event.get();
        }
        for (Decision<Session> decision : decisions) {
            Loan<?> loan = (Loan<?>) decision.borrower();
            Session session = decision.connection();
            if (session == null) {
                loan.refuse(down ? SqlFailures.UNAVAILABLE : SqlFailures.OVERLOADED);
            } else {
                loan.lend(session);
            }
        }
    }
}
