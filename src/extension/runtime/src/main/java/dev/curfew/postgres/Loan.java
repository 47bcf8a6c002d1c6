package dev.curfew.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.Stage;
import dev.curfew.queue.Borrower;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.sqlclient.ClosedConnectionException;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One use of a connection: waiting for it, running commands on it one at a time, and giving it back. Both
 * {@link Database} and the stock pool work through this. Any thread may call it; results come on the session's loop.
 *
 * <p>Once it is stopped, nothing more is sent but a rollback.
 */
final class Loan extends Borrower<Session> {
    private final ConnectionPool pool;

    private final Context home;
    private final boolean stock;
    private final Promise<Session> granted = Promise.promise();

    /** Null if nothing binds the loan. */
    private volatile @Nullable Scope scope;

    // Each of stop and lend sets one of these and then reads the other, so at least one sees both.
    private volatile @Nullable Throwable stopped;
    private volatile @Nullable Session session;

    private volatile boolean committing;
    private Consumer<Throwable> onEviction = this::stop;

    // These belong to the session's loop.
    private final ArrayDeque<Runnable> steps = new ArrayDeque<>(4);
    private boolean busy;
    private boolean draining;
    private boolean released;
    private boolean cutShort;
    private boolean succeeded;
    private boolean ownTimeoutTouched;

    /** Whether it is for a whole connection or transaction, which its borrower may hold while it asks for another. */
    private final boolean open;

    Loan(ConnectionPool pool, @Nullable Scope scope, Context home, boolean stock, boolean open) {
        super(pool, scope);
        this.pool = pool;
        this.scope = scope;
        this.home = home;
        this.stock = stock;
        this.open = open;
    }

    /** Waits for a connection. A loan that has got one must be released. */
    Future<Session> acquire() {
        enter(Stage.QUEUE);
        pool.ask(this);
        return granted.future();
    }

    void onEviction(Consumer<Throwable> action) {
        onEviction = action;
    }

    @Override
    protected void lend(Session lent) {
        session = lent;
        lent.execute(() -> granted.complete(lent));
    }

    @Override
    protected void refuse(Throwable reason) {
        if (session != null) {
            onEviction.accept(reason);
        } else {
            granted.fail(reason);
        }
    }

    /** A waiter leaves the queue, a running statement is cancelled, and what is queued behind it fails. */
    void stop(Throwable reason) {
        if (stopped == null) {
            stopped = reason;
        }
        Session lent = session;
        if (lent != null) {
            lent.execute(() -> {
                if (!released) {
                    lent.interrupt();
                }
            });
        } else if (pool.withdraw(this)) {
            granted.fail(reason);
        }
    }

    /** From now on it behaves as it would without Curfew. An open transaction loses its timeouts. */
    void unbind() {
        scope = null;
        if (session != null) {
            step(lent -> {
                lent.setAhead(lent.wire.inTransaction() && !lent.wire.transactionFailed() ? fit(lent) : null);
                return Future.succeededFuture();
            });
        } else {
            pool.makePatient(this);
        }
    }

    Throwable forCaller(Throwable failure) {
        return SqlFailures.forCaller(failure, requireNonNull(session).isClosed());
    }

    @Nullable
    Scope scope() {
        return scope;
    }

    /**
     * Runs a statement. Outside a transaction it commits by itself, in one round trip, unless a cancel could then meet
     * its commit or a pooler is in the way. Then it gets a transaction of its own, each part sent after the last's answer.
     */
    <R> Future<R> run(String sql, Function<Session, Future<R>> statement) {
        return step(lent -> {
            boolean wrap = scope != null
                    && (lent.pooled || lent.server.hasStandby())
                    && !lent.wire.inTransaction()
                    && !SqlText.controlsTransaction(sql);
            if (!wrap) {
                return execute(lent, sql, statement);
            }
            return begin(lent)
                    .compose(begun -> execute(lent, sql, statement))
                    .compose(result -> commit(lent).map(result))
                    .recover(failure -> rollBack(lent)
                            .transform(undone -> SqlStates.needsAutocommit(SqlFailures.state(failure))
                                    ? execute(lent, sql, statement)
                                    : Future.failedFuture(failure)));
        });
    }

    /** Sends a command that only frees something, even if the loan has been stopped. */
    <R> Future<R> tidy(Function<Session, Future<R>> command) {
        return step(lent -> lent.send(() -> command.apply(lent), 0, !stock, () -> Session.Stop.NEVER));
    }

    Future<?> begin() {
        return step(this::begin);
    }

    Future<?> commit() {
        return step(this::commit);
    }

    Future<?> rollBack() {
        return step(this::rollBack);
    }

    /** Gives the connection back after what is queued, outside any transaction. */
    Future<?> release() {
        return step(lent -> (lent.wire.inTransaction()
                        ? rollBack(lent).transform(undone -> lent.quiet())
                        : lent.quiet())
                .andThen(quiet -> {
                    released = true;
                    if (stock) {
                        lent.wire.takeBack();
                    }
                    pool.takeBack(this, lent, cutShort || (stopped != null && (open || !succeeded)));
                }));
    }

    private <R> Future<R> execute(Session lent, String sql, Function<Session, Future<R>> statement) {
        Throwable refusal = reasonToStop();
        if (refusal != null) {
            return Future.failedFuture(refusal);
        }
        enter(Stage.DATABASE);
        boolean inTransaction = lent.wire.inTransaction();
        lent.setAhead(lent.pooled && !inTransaction ? null : fit(lent));
        long timeoutMs = lent.timeouts.statementMs();
        Future<R> result = lent.send(
                () -> statement.apply(lent),
                timeoutMs > 0 ? timeoutMs : Budget.NONE,
                !stock,
                () -> SqlText.isCommit(sql)
                        ? Session.Stop.NEVER
                        : inTransaction && !SqlText.controlsTransaction(sql)
                                ? Session.Stop.ALWAYS
                                : Session.Stop.UNLESS_STANDBY);
        long sentNanos = System.nanoTime();
        return result.transform(ended -> {
            if (ended.failed()) {
                Throwable failure = explain(ended.cause(), lent, sentNanos);
                if (open && !stock && stopped == null) {
                    stopped = failure; // Postgres would turn the COMMIT into a ROLLBACK, and report no error.
                }
                return Future.failedFuture(failure);
            }
            succeeded = true;
            ownTimeoutTouched |= stock && Timeouts.mayBeChangedBy(sql);
            boolean ask = ownTimeoutTouched && (!lent.wire.inTransaction() || Timeouts.mayBeChangedBy(sql));
            return ask ? learnOwnTimeout(lent).transform(learnt -> result) : result;
        });
    }

    private Future<?> learnOwnTimeout(Session lent) {
        ownTimeoutTouched = lent.wire.inTransaction();
        return lent.control("SHOW statement_timeout", Budget.NONE)
                .onSuccess(rows -> lent.timeouts.shown(rows.iterator().next().getString(0)));
    }

    private Throwable explain(Throwable failure, Session lent, long sentNanos) {
        if (SqlFailures.state(failure).equals("25006")) {
            pool.connector.pingSoon(lent);
        }
        Scope bound = scope;
        if (bound == null || !SqlStates.ranOutOfTime(SqlFailures.state(failure))) {
            return failure;
        }
        cutShort = true;
        Throwable reason = reasonToStop();
        boolean tooLong = millisLeft() != Budget.NONE
                && (System.nanoTime() - sentNanos) / 1_000_000 + 1
                        >= bound.operation().maxStatementMs();
        return reason != null ? reason : tooLong ? pool.operations.statementTooLong(bound) : failure;
    }

    /** Behind a pooler the answer may take long, since that is where the wait for a backend happens. */
    private Future<?> begin(Session lent) {
        Throwable refusal = reasonToStop();
        if (refusal != null) {
            return Future.failedFuture(refusal);
        }
        lent.timeouts.inTransaction(true);
        String timeouts = fit(lent);
        return lent.control(
                timeouts == null ? "BEGIN" : "BEGIN; " + timeouts, lent.pooled || scope == null ? millisLeft() : 0);
    }

    /** No timeout bounds a commit, and it is never cancelled. One more that would wait for a dead standby is not sent. */
    private Future<?> commit(Session lent) {
        Future<Boolean> doomed = stock || !lent.server.isStalled()
                ? Future.succeededFuture(false)
                : lent.control("SELECT pg_current_xact_id_if_assigned() IS NOT NULL", 0)
                        .map(rows -> rows.iterator().next().getBoolean(0));
        return doomed.compose(waits -> {
            committing = true;
            Throwable refusal =
                    waits ? SqlFailures.UNAVAILABLE.because("the synchronous standby does not answer") : reasonToStop();
            Scope bound = scope;
            if (refusal != null) {
                return rollBack(lent).transform(undone -> Future.failedFuture(refusal));
            }
            long allowedMs = stock || bound == null
                    ? Budget.NONE
                    : Math.max(millisLeft(), Math.min(3000, bound.operation().maxStatementMs()));
            return end(lent, "COMMIT", allowedMs).andThen(done -> committing = false);
        });
    }

    private Future<?> rollBack(Session lent) {
        return lent.wire.inTransaction()
                ? end(lent, "ROLLBACK", scope == null ? Budget.NONE : 0).onFailure(failure -> lent.close())
                : Future.succeededFuture();
    }

    private Future<?> end(Session lent, String how, long allowedMs) {
        Future<?> ended = lent.control(how, allowedMs);
        return ownTimeoutTouched ? ended.eventually(() -> learnOwnTimeout(lent)) : ended;
    }

    private @Nullable String fit(Session lent) {
        Scope bound = scope;
        return lent.timeouts.fit(
                millisLeft(), bound == null ? Budget.NONE : bound.operation().maxStatementMs(), !stock, false);
    }

    private long millisLeft() {
        Scope bound = scope;
        return bound == null ? Budget.NONE : bound.millisLeft();
    }

    private @Nullable Throwable reasonToStop() {
        Scope bound = scope;
        return stopped != null || bound == null || (stock && !bound.isBinding()) ? stopped : bound.reasonToStop();
    }

    private void enter(Stage stage) {
        Scope bound = scope;
        if (bound != null) {
            bound.enter(stage);
        }
    }

    /** The next step begins before this one's result is handled, so a connection is at work again by then. */
    private <R> Future<R> step(Function<Session, ? extends Future<? extends R>> work) {
        Session lent = requireNonNull(session);
        Promise<R> done = Promise.promise();
        lent.execute(() -> {
            steps.add(() -> (released
                            ? Future.<R>failedFuture(requireNonNullElse(stopped, ClosedConnectionException.INSTANCE))
                            : work.apply(lent))
                    .onComplete(result -> {
                        busy = false;
                        drain();
                        if (result.succeeded()) {
                            done.complete(result.result());
                        } else {
                            done.fail(result.cause());
                        }
                    }));
            drain();
        });
        return done.future();
    }

    private void drain() {
        if (!draining) {
            draining = true;
            try {
                while (!busy && !steps.isEmpty()) {
                    busy = true;
                    steps.remove().run();
                }
            } finally {
                draining = false;
            }
        }
    }

    @Override
    protected int preference(Session candidate, long nowNanos) {
        Scope bound = scope;
        // Shared among many, a change of timeout costs less than a backend that has gone cold.
        boolean fits = bound instanceof SharedScope
                || (bound != null
                        && candidate.timeouts.fits(
                                (dueNanos - nowNanos) / 1_000_000,
                                bound.operation().maxStatementMs()));
        return (fits ? FITS : 0) + (candidate.sharesLoopWith(home) ? NEAR : 0);
    }

    @Override
    protected boolean waitsFor(Borrower<Session> other) {
        return open && scope != null && scope.equals(((Loan) other).scope);
    }

    @Override
    protected boolean canYield() {
        return session != null && scope != null && stopped == null && !committing;
    }
}
