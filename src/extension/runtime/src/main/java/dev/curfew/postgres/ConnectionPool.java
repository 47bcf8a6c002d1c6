package dev.curfew.postgres;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Operations;
import dev.curfew.deadline.Scope;
import dev.curfew.postgres.ConnectionQueue.Decision;
import dev.curfew.telemetry.Meters;
import io.quarkus.datasource.common.runtime.DataSourceUtil;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The connections of one datasource. It asks the queue under one short lock, and carries out the decisions outside it. */
final class ConnectionPool {
    private static final long REVIEW_MS = 20;

    /** One operation's lane and meters. */
    record Account(Lane<Session> lane, LongConsumer waits, Runnable refusals, Runnable evictions) {}

    final Operations operations;
    final Connector connector;

    private final Vertx vertx;
    private final Meters meters;
    private final String[] tags;
    private final ConnectionQueue<Session> queue;
    private final Lane<Session> patient = new Lane<>(Lane.Kind.PATIENT);
    private final Map<String, Account> accounts = new ConcurrentHashMap<>();
    private final long timer;

    /** Why no connection can be had, while that is being looked into anyway. */
    private volatile @Nullable Throwable outage;

    ConnectionPool(Vertx vertx, PoolPlan plan, Operations operations, Meters meters) {
        this.vertx = vertx;
        this.operations = operations;
        this.meters = meters;
        this.tags = new String[] {"datasource", DataSourceUtil.isDefault(plan.name()) ? "default" : plan.name()};
        this.queue = new ConnectionQueue<>(
                QueuePolicy.DEFAULT, plan.keptOpen() ? 0 : plan.options().getMaxSize());
        this.connector = new Connector(vertx, plan, this, new Canceller(vertx, meters, tags));
        meters.gauge("curfew.db.connections", queue::idle, "state", "idle", tags[0], tags[1]);
        meters.gauge("curfew.db.connections", () -> queue.holders().size(), "state", "busy", tags[0], tags[1]);
        timer = connector.every(REVIEW_MS, () -> decide(() -> queue.review(System.nanoTime()), Budget.OVERLOADED));
    }

    /**
     * Makes a loan that has not asked for its connection yet.
     *
     * @param open whether it is for a whole connection or transaction
     */
    Loan loan(@Nullable Scope scope, Context home, boolean stock, boolean open) {
        String operation = scope == null ? "none" : scope.operation().name();
        Account account = accounts.get(operation);
        if (account == null) {
            account = accounts.computeIfAbsent(operation, name -> newAccount(name, scope != null && scope.isJob()));
        }
        boolean timed = scope != null && scope.budget().millis() != Budget.NONE;
        return new Loan(this, account, timed ? account.lane() : patient, scope, home, stock, open);
    }

    private Account newAccount(String operation, boolean job) {
        return new Account(
                new Lane<>(job ? Lane.Kind.JOBS : Lane.Kind.CALLERS),
                meters.timer("curfew.db.queue.wait", Meters.Buckets.COARSE, "operation", operation, tags[0], tags[1]),
                meters.counter("curfew.db.refusals", "operation", operation, "reason", "queue", tags[0], tags[1]),
                meters.counter("curfew.db.refusals", "operation", operation, "reason", "outlier", tags[0], tags[1]));
    }

    void borrow(Loan loan) {
        Throwable down = outage;
        if (down != null) {
            loan.refuse(down);
            return;
        }
        boolean lent = decide(
                () -> {
                    if (queue.idle() <= 1 && holdsAnother(loan)) {
                        loan.lane =
                                patient; // It could otherwise wait for a connection that is kept from it, while holding
                        // one.
                    }
                    return queue.arrive(loan, System.nanoTime());
                },
                Budget.OVERLOADED);
        if (!lent) {
            connector.openWhatIsNeeded();
        }
    }

    private boolean holdsAnother(Loan loan) {
        for (var holder : queue.holders()) {
            if (holder instanceof Loan other
                    && other.open
                    && loan.scope() != null
                    && loan.scope().equals(other.scope())) {
                return true;
            }
        }
        return false;
    }

    synchronized boolean withdraw(Loan loan) {
        return queue.leave(loan);
    }

    /** For a waiter that no longer has a deadline. */
    void makePatient(Loan loan) {
        decide(
                () -> {
                    if (loan.lane.equals(patient) || !queue.leave(loan)) {
                        return List.of();
                    }
                    loan.lane = patient;
                    return queue.arrive(loan, System.nanoTime());
                },
                Budget.OVERLOADED);
    }

    /** Called on the session's loop, where it is also closed, so a closed one never becomes idle. */
    void giveBack(Loan loan, Session session, boolean cutShort) {
        connector.checkAfterUse(
                session,
                () -> decide(
                        () -> queue.giveBack(loan, session.isClosed() ? null : session, cutShort, System.nanoTime()),
                        Budget.OVERLOADED));
    }

    void pingSoon(Session session) {
        connector.pingSoon(session);
    }

    void add(Session session) {
        outage = null;
        decide(() -> queue.add(session, System.nanoTime()), Budget.OVERLOADED);
    }

    synchronized boolean removeIfIdle(Session session) {
        return queue.remove(session);
    }

    synchronized int waiters() {
        return queue.waiters();
    }

    /** Fails all waiters, and if it lasts, everyone who comes before the next connection does. */
    void unreachable(Throwable cause, boolean lasts) {
        outage = lasts ? cause : null;
        decide(queue::refuseEveryone, cause);
    }

    /** Stops what is still running under a scope, gives the cancels a moment, and closes every connection. */
    Future<Void> close() {
        vertx.cancelTimer(timer);
        List<Loan> running;
        synchronized (this) {
            running = queue.holders().stream()
                    .map(Loan.class::cast)
                    .filter(loan -> loan.scope() != null)
                    .toList();
        }
        running.forEach(loan -> loan.stop(SqlFailures.UNAVAILABLE));
        return connector.close(() -> {
            synchronized (this) {
                return running.stream().noneMatch(queue.holders()::contains);
            }
        });
    }

    /** Returns whether anybody got a connection. */
    private boolean decide(Supplier<List<Decision<Session>>> event, Throwable refusal) {
        List<Decision<Session>> decisions;
        synchronized (this) {
            decisions = event.get();
        }
        boolean lent = false;
        for (Decision<Session> decision : decisions) {
            Loan loan = (Loan) decision.borrower();
            Session session = decision.connection();
            if (session == null) {
                loan.refuse(refusal);
            } else {
                lent = true;
                loan.lend(session);
            }
        }
        return lent;
    }
}
