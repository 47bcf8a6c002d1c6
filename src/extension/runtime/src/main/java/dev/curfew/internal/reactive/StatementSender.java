package dev.curfew.internal.reactive;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.Stage;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Budget;
import dev.curfew.internal.scope.Lifecycle;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.scope.Stops;
import dev.curfew.internal.sql.ConnectionUse;
import dev.curfew.internal.sql.ConnectionUse.Review;
import dev.curfew.internal.sql.ScopedStatement;
import dev.curfew.internal.sql.SessionTimeouts;
import dev.curfew.internal.sql.SqlStates;
import dev.curfew.internal.sql.SqlTraits;
import dev.curfew.internal.sql.StatementPolicy;
import dev.curfew.internal.sql.StatementPolicy.Sender;
import dev.curfew.internal.sql.StatementPolicy.Situation;
import dev.curfew.postgres.Database;
import dev.curfew.problem.Problem;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.impl.PreparedStatement;
import io.vertx.sqlclient.impl.command.CloseStatementCommand;
import io.vertx.sqlclient.impl.command.CommandBase;
import io.vertx.sqlclient.impl.command.PrepareStatementCommand;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends the commands of one {@link ReactiveLease}, as its {@link ConnectionUse} allows and with the timeouts that they need. All
 * of it runs on the session's loop, one command after the other.
 */
final class StatementSender {
    /** The longest that {@link Database} waits for a commit after its budget has ended. */
    private static final long COMMIT_PATIENCE_MS = 3000;

    final ReactiveConnection session;

    private final ConnectionPool pool;
    private final ReactiveLease.Kind kind;
    private final Supplier<@Nullable Throwable> aborted;
    private final ConnectionUse use;

    /** The statements that the stock client has prepared by name, and not closed. */
    private final List<PreparedStatement> prepared = new ArrayList<>(0);

    private @Nullable ScopedStatement running;
    private volatile boolean cancellable;
    private boolean stopped;
    private boolean succeeded;

    StatementSender(
            ConnectionPool pool,
            ReactiveConnection session,
            ReactiveLease.Kind kind,
            @Nullable AbstractScope borrower,
            Supplier<@Nullable Throwable> aborted) {
        this.use = new ConnectionUse(borrower);
        this.pool = pool;
        this.session = session;
        this.kind = kind;
        this.aborted = aborted;
    }

    /** Any thread may ask. */
    boolean isCancellable() {
        return cancellable;
    }

    /** Whether the lease's length says nothing of how long its work takes. */
    boolean wasCutShort() {
        return stopped || (aborted.get() != null && (kind.isOpen() || !succeeded));
    }

    void interruptIfStopped() {
        if (running != null && reasonToStop(running) != null) {
            session.interrupt();
        }
    }

    /** The stop may cancel the code, which then skips any clean-up that it has chained to a result. */
    Future<?> noteStop(Problem reason) {
        use.stopped(reason, false);
        stopped = true;
        return Future.succeededFuture();
    }

    /** See {@link ConnectionUse#review}. */
    Future<?> reviewTransaction(Runnable again) {
        StopToken token = use.transaction();
        if (token == null || !inTransaction()) {
            return Future.succeededFuture();
        }
        Review next = use.review(System.nanoTime());
        if (next == Review.ROLL_BACK) {
            use.stopped(requireNonNull(StopToken.reasonToStop(token)), true);
            stopped = true;
            return undo();
        } else if (next == Review.LIFT_TIMEOUTS_FOR_NOW) {
            token.scope().lifecycle().when(Lifecycle.Due.ROLL_BACK, again);
        }
        if (next != Review.CARRY_ON && !session.socket.transactionFailed()) {
            session.setAhead(session.timeouts.fit(Budget.NONE, Budget.NONE, false));
        }
        return Future.succeededFuture();
    }

    <R> Future<R> run(ScopedStatement request, Function<ReactiveConnection, Future<R>> statement) {
        if (!session.quiet().isComplete()) {
            return session.quiet().compose(now -> run(request, statement));
        }
        Throwable refusal = reasonToRefuse(request);
        if (refusal != null) {
            return refuse(request, refusal);
        }
        if (use.isDoomed() && !request.sql().rollsBack()) {
            // It must not fail, and must leave no more behind than it would have inside the transaction.
            return open(request).compose(begun -> send(request, statement)).eventually(this::undo);
        }
        if (inTransaction() || request.sql().controlsTransaction()) {
            use.join(request.token());
            return send(request, statement);
        }
        // The client parses and runs an unnamed statement in two steps, which a pooler would give to two backends.
        boolean ours = request.isBound() || (kind.isStock() ? pool.connector.overrulesCache(session) : session.pooled);
        boolean wrap = session.server.pooler.allowsTransactions()
                && StatementPolicy.needsTransaction(request.sql(), ours, situation());
        return wrap ? wrapped(request, statement) : send(request, statement);
    }

    /** Gives a lone statement a transaction of its own. The COMMIT waits for its answer, and is not sent after a stop. */
    private <R> Future<R> wrapped(ScopedStatement request, Function<ReactiveConnection, Future<R>> statement) {
        return sendUnlessLate(request, statement, true)
                .compose(result -> sendCommit(request).map(result))
                .onSuccess(result -> use.ended(true))
                .recover(failure -> undo().transform(undone -> {
                    use.ended(false);
                    String state = SqlFailures.state(failure);
                    if (SqlStates.needsAutocommit(state)) {
                        return sendUnlessLate(request, statement, false);
                    } else if (state.equals("25P02") && !session.sendsTypes) {
                        // The client has met a parameter of unknown type, and our transaction has spoilt its second
                        // try.
                        session.sendsTypes = true;
                        return wrapped(request, statement).andThen(done -> session.sendsTypes = false);
                    }
                    return Future.failedFuture(failure);
                }));
    }

    private <R> Future<R> sendUnlessLate(
            ScopedStatement request, Function<ReactiveConnection, Future<R>> statement, boolean wrapped) {
        if (!session.quiet().isComplete()) {
            return session.quiet().compose(now -> sendUnlessLate(request, statement, wrapped));
        }
        Throwable late = reasonToStop(request);
        return late != null ? Future.failedFuture(late) : send(request, statement, wrapped);
    }

    private <R> Future<R> send(ScopedStatement request, Function<ReactiveConnection, Future<R>> statement) {
        return send(request, statement, false);
    }

    private <R> Future<R> send(
            ScopedStatement request, Function<ReactiveConnection, Future<R>> statement, boolean wrapped) {
        SqlTraits sql = request.sql();
        boolean inTransaction = wrapped || inTransaction();

        if (request.token() != null) {
            request.token().scope().enter(Stage.DATABASE);
        }
        if (wrapped) {
            session.beginAhead(beginSql(request));
        } else {
            session.setAhead(timeoutsFor(request, situation()));
        }
        session.timeouts.sending(sql);
        long timeoutMs = session.timeouts.statementMs();
        boolean timeoutIsOurs = session.timeouts.isOurs();
        long sentNanos = System.nanoTime();
        running = request;
        cancellable = request.isBound() && StatementPolicy.cancel(sql, inTransaction) != StatementPolicy.Cancel.NEVER;
        Future<R> result = session.send(
                () -> statement.apply(session),
                timeoutMs > 0
                        ? Math.max(timeoutMs, wrapped && session.pooled ? request.millisLeft(sentNanos) : 0)
                        : Budget.NONE,
                !kind.isStock(),
                StatementPolicy.cancel(sql, inTransaction));
        return result.transform(ended -> {
            running = null;
            cancellable = false;
            if (ended.succeeded()) {
                succeeded = true;
                use.ran(sql, true, inTransaction());
                session.timeouts.ran(sql, inTransaction());
                return session.timeouts.needsShow() ? showTimeouts().transform(shown -> result) : result;
            }
            Throwable failure = ended.cause();
            long nanos = System.nanoTime() - sentNanos;
            Throwable reason = explain(failure, request, sentNanos);
            if (reason != null) {
                stopped = true;
                use.stopped(reason, inTransaction && !wrapped);
                use.ran(sql, false, inTransaction());
                return undo().transform(undone -> Future.failedFuture(reason));
            }
            use.ran(sql, false, inTransaction());
            if (kind == ReactiveLease.Kind.DATABASE_TRANSACTION) {
                use.stopped(failure, true); // Postgres would turn the COMMIT into a ROLLBACK, and report no error.
            }
            if (SqlFailures.isTimeout(failure)
                    && timeoutIsOurs
                    && !request.isBound()
                    && nanos / 1_000_000 + 1 >= timeoutMs) {
                return outlivedItsTimeout(request, statement, wrapped, inTransaction, failure);
            }
            return Future.failedFuture(failure);
        });
    }

    /**
     * The request has been answered, and the timeout from its budget has ended a statement that was left running. A lone
     * one has changed nothing, and is sent again with none.
     */
    private <R> Future<R> outlivedItsTimeout(
            ScopedStatement request,
            Function<ReactiveConnection, Future<R>> statement,
            boolean wrapped,
            boolean inTransaction,
            Throwable failure) {
        if (wrapped) {
            return undo().compose(undone -> sendUnlessLate(request, statement, true));
        } else if (!inTransaction
                && !request.sql().controlsTransaction()
                && !request.sql().isProcedure()) {
            return sendUnlessLate(request, statement, false);
        }
        if (request.token() != null) {
            pool.log.logCutAfterAnswer(request.token().scope(), "a statement");
        }
        return Future.failedFuture(failure);
    }

    /** Null unless the failure is of our making. */
    private @Nullable Throwable explain(Throwable failure, ScopedStatement request, long sentNanos) {
        String state = SqlFailures.state(failure);
        if (state.equals("25006")) {
            pool.connector.pingSoon(session);
        }
        if (!SqlStates.ranOutOfTime(state)) {
            return null;
        }
        Throwable reason = aborted.get();
        return reason != null ? reason : use.explain(request, sentNanos, System.nanoTime());
    }

    /** After a stop it only pretends, and the first statement fails: Hibernate Reactive cannot take a failed BEGIN. */
    Future<?> begin(ScopedStatement request) {
        Throwable refusal = reasonToRefuse(request);
        if (refusal != null) {
            stopped = true;
            use.stopped(refusal, true);
            return Future.succeededFuture();
        }
        use.join(request.token());
        return open(request);
    }

    /** Behind a pooler the answer may take long, since that is where the wait for a backend happens. */
    private Future<?> open(ScopedStatement request) {
        return session.control(
                beginSql(request), session.pooled || kind.isStock() ? request.millisLeft(System.nanoTime()) : 0);
    }

    private String beginSql(ScopedStatement request) {
        session.timeouts.inTransaction(true);
        String timeouts = fit(request, request.millisLeft(System.nanoTime()));
        return timeouts == null ? "BEGIN" : "BEGIN; " + timeouts;
    }

    Future<?> commit(ScopedStatement request) {
        Throwable refusal = reasonToRefuse(request);
        return refusal != null
                ? refuse(request, refusal)
                : sendCommit(request).andThen(done -> use.ended(done.succeeded()));
    }

    /** No timeout bounds a commit, and it is never cancelled. One more that would wait for a dead standby is not sent. */
    private Future<?> sendCommit(ScopedStatement request) {
        Future<Boolean> stalls = kind.isStock() || !session.server.isStalled()
                ? Future.succeededFuture(false)
                : session.control("SELECT pg_current_xact_id_if_assigned() IS NOT NULL", 0)
                        .map(rows -> rows.iterator().next().getBoolean(0));
        return stalls.compose(waits -> {
            Throwable refusal = waits
                    ? SqlFailures.UNAVAILABLE.because("the synchronous standby does not answer")
                    : reasonToStop(request);
            if (refusal != null) {
                stopped = true;
                return undo().transform(undone -> Future.failedFuture(refusal));
            }
            long allowedMs = kind.isStock()
                    ? Budget.NONE
                    : Math.max(
                            request.millisLeft(System.nanoTime()),
                            Math.min(COMMIT_PATIENCE_MS, request.maxStatementMs()));
            return end("COMMIT", allowedMs);
        });
    }

    /** The application's own rollback. */
    Future<?> rollBack() {
        Future<?> undone = undo();
        use.ended(false);
        return undone;
    }

    private <R> Future<R> refuse(ScopedStatement request, Throwable reason) {
        stopped |= Stops.isStopOrOverload(Stops.causeOf(reason));
        use.refused(request.sql(), reason, inTransaction());
        return undo().transform(undone -> Future.failedFuture(reason));
    }

    /** A rollback gives the backend back to a pooler, so what has a name there must be closed before. */
    private Future<?> undo() {
        if (!inTransaction()) {
            return Future.succeededFuture();
        }
        boolean unbound = kind.isStock() && !stopped && aborted.get() == null;
        return (session.pooled && !unbound ? closePrepared() : Future.succeededFuture())
                .transform(closed -> end("ROLLBACK", unbound ? Budget.NONE : 0))
                .recover(failure -> {
                    session.close();
                    return unbound ? Future.failedFuture(failure) : Future.succeededFuture();
                });
    }

    private Future<?> end(String how, long allowedMs) {
        Future<?> ended = session.control(how, allowedMs);
        return ended.eventually(() -> session.timeouts.needsShow() ? showTimeouts() : Future.succeededFuture());
    }

    /** Sends a command of the stock client's that runs no statement. A stop fails none of those that only close something. */
    <R> Future<R> tidy(CommandBase<R> command) {
        if (command instanceof CloseStatementCommand close && !prepared.remove(close.statement())) {
            return Future.succeededFuture(); // Behind a pooler, its name may by now be another client's.
        }
        return session.send(
                () -> session.schedule(command), stopped ? 0 : Budget.NONE, true, StatementPolicy.Cancel.NEVER);
    }

    Future<PreparedStatement> prepare(ScopedStatement request, PrepareStatementCommand command) {
        return run(request, lent -> lent.schedule(command).onSuccess(prepared::add));
    }

    private Future<?> closePrepared() {
        Future<?> closed = Future.succeededFuture();
        for (PreparedStatement statement : List.copyOf(prepared)) {
            closed = closed.transform(before -> tidy(new CloseStatementCommand(statement)));
        }
        return closed;
    }

    /** Leaves the connection fit for its next user, or closed. It never fails. */
    Future<?> finish() {
        if (aborted.get() != null && kind == ReactiveLease.Kind.STOCK_CONNECTION) {
            use.refused(SqlTraits.QUERY, aborted.get(), false); // Its clean-up is still to come.
            stopped = true;
        }
        Future<?> clean = undo();
        if (stopped) {
            clean = clean.transform(undone -> {
                if (use.mustBeClosed()) {
                    return session.quiet().onComplete(quiet -> session.close());
                }
                return closePrepared()
                        .transform(closed -> use.mayHoldLocks() && !session.pooled
                                ? session.control(ConnectionUse.UNLOCK_ALL, 0).<Void>mapEmpty()
                                : Future.succeededFuture());
            });
        }
        return clean.transform(done -> {
            session.timeouts.returned();
            if (kind.isStock()) {
                session.socket.takeBack();
            }
            return session.quiet();
        });
    }

    private Future<RowSet<Row>> showTimeouts() {
        return session.control(SessionTimeouts.SHOW, Budget.NONE)
                .onSuccess(rows -> session.timeouts.shown(text(rows), text(rows.next())));
    }

    private Situation situation() {
        return new Situation(inTransaction(), session.pooled, session.server.standby.isPresent());
    }

    /** The command to send ahead of the statement, if it needs one. */
    private @Nullable String timeoutsFor(ScopedStatement request, Situation where) {
        Sender sender = kind.isStock() ? Sender.MAY_LEAVE_BUT_CAN_REPEAT : Sender.WAITS;
        return switch (StatementPolicy.timeout(request.sql(), sender, where)) {
            case FROM_BUDGET -> fit(request, request.millisLeft(System.nanoTime()));
            case OWN -> fit(request, Budget.NONE);
            case UNCHANGED -> null;
        };
    }

    private @Nullable String fit(ScopedStatement request, long leftMs) {
        return session.timeouts.fit(leftMs, request.maxStatementMs(), !kind.isStock());
    }

    private static String text(RowSet<Row> rows) {
        return rows.iterator().next().getString(0);
    }

    private @Nullable Throwable reasonToRefuse(ScopedStatement request) {
        Throwable reason = aborted.get();
        return reason != null ? reason : use.reasonToRefuse(request, System.nanoTime());
    }

    private @Nullable Throwable reasonToStop(ScopedStatement request) {
        Throwable reason = aborted.get();
        return reason != null ? reason : use.reasonToStop(request, System.nanoTime());
    }

    private boolean inTransaction() {
        return session.socket.inTransaction();
    }
}
