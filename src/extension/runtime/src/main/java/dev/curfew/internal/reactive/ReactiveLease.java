package dev.curfew.internal.reactive;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.curfew.deadline.Stage;
import dev.curfew.internal.overload.Borrower;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.Checkpoints;
import dev.curfew.internal.scope.Checkpoints.Point;
import dev.curfew.internal.scope.KeyedWork;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.internal.scope.TokenWatch;
import dev.curfew.internal.sql.ScopedStatement;
import dev.curfew.internal.sql.SqlTraits;
import dev.curfew.postgres.Database;
import dev.curfew.problem.Problem;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.sqlclient.ClosedConnectionException;
import io.vertx.sqlclient.impl.PreparedStatement;
import io.vertx.sqlclient.impl.command.PrepareStatementCommand;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One use of a connection: waiting for it, running commands on it one at a time, and giving it back. Both
 * {@link Database} and the stock pool work through this. Any thread may call it; results come on the session's loop.
 */
final class ReactiveLease extends Borrower<ReactiveConnection> {
    /** Who borrows. */
    enum Kind {
        DATABASE_STATEMENT,
        DATABASE_TRANSACTION,
        STOCK_STATEMENT,
        STOCK_CONNECTION;

        boolean isStock() {
            return this == STOCK_STATEMENT || this == STOCK_CONNECTION;
        }

        /** Whether the borrower may hold it while it asks for another. */
        boolean isOpen() {
            return this == DATABASE_TRANSACTION || this == STOCK_CONNECTION;
        }
    }

    private final ConnectionPool pool;
    private final Context home;
    private final Kind kind;
    private final @Nullable AbstractScope user;

    /** What the wait for the connection obeys. */
    private final @Nullable StopToken token;

    private final Promise<ReactiveConnection> granted = Promise.promise();
    private final StockMeters.Use metered;
    private final StepQueue steps = new StepQueue();

    private final TokenWatch tokens = new TokenWatch(Watch::new);

    // Each of abort and lend sets one of these and then reads the other, so at least one sees both.
    private volatile @Nullable Throwable aborted;
    private volatile @Nullable StatementSender sender;

    private volatile boolean givenBack;

    ReactiveLease(ConnectionPool pool, @Nullable StopToken token, Context home, Kind kind) {
        super(pool, userOf(token, home), token, 0);
        this.pool = pool;
        this.token = token;
        this.home = home;
        this.kind = kind;
        this.user = userOf(token, home);
        this.metered = pool.stockMeters.newUse();
    }

    private static @Nullable AbstractScope userOf(@Nullable StopToken token, Context home) {
        return token != null ? token.scope() : AbstractScope.of(home);
    }

    /** Waits for a connection. A lease that has got one must be given back. */
    Future<ReactiveConnection> acquire() {
        if (token != null) {
            token.scope().enter(Stage.QUEUE);
        }
        metered.asked();
        pool.ask(this);
        tokens.add(token);
        return granted.future();
    }

    boolean isWaiting() {
        return sender == null && !granted.future().isComplete();
    }

    @Override
    protected void lend(ReactiveConnection lent) {
        metered.lent();
        sender = new StatementSender(pool, lent, kind, user, () -> aborted);
        lent.execute(() -> granted.complete(lent));
    }

    @Override
    protected void refuse(Throwable reason) {
        metered.refused();
        tokens.close();
        granted.fail(reason);
    }

    /** Has no effect once it has its connection. */
    void stopWaiting(Throwable reason) {
        if (sender == null && pool.withdraw(this)) {
            refuse(reason);
        }
    }

    /** For good: a waiter leaves the queue, a running statement is cancelled, and nothing more is sent but a rollback. */
    void abort(Throwable reason) {
        if (aborted == null) {
            aborted = reason;
        }
        stopWaiting(reason);
        interruptIfStopped();
    }

    Throwable forCaller(Throwable failure) {
        return SqlFailures.forCaller(failure, requireNonNull(sender).session.isClosed());
    }

    /** Whether a shutdown should stop it. Stock work with no deadline is left alone. */
    boolean isOurs() {
        return !kind.isStock() || StopToken.isBinding(token);
    }

    /** The function may be called again, if its first statement has changed nothing. */
    <R> Future<R> run(ScopedStatement request, Function<ReactiveConnection, Future<R>> statement) {
        KeyedWork keyed = user != null && request.sql().writes() && pool.isDefault ? user.keyedWork() : null;
        RuntimeException misuse = keyed == null ? null : keyed.reasonToRefuse(this);
        if (misuse != null) {
            return Future.failedFuture(misuse);
        }
        if (!request.sql().rollsBack()) {
            Checkpoints.reach(user, request.sql().commits() ? Point.COMMIT : Point.STATEMENT);
        }
        tokens.add(request.token());
        return step(lent -> lent.run(request, statement));
    }

    Future<PreparedStatement> prepare(ScopedStatement request, PrepareStatementCommand command) {
        tokens.add(request.token());
        return step(lent -> lent.prepare(request, command));
    }

    Future<?> begin(@Nullable StopToken by, boolean exempt) {
        tokens.add(by);
        return step(lent -> lent.begin(new ScopedStatement(SqlTraits.BEGIN, by, exempt)));
    }

    Future<?> commit(@Nullable StopToken by, boolean exempt) {
        Checkpoints.reach(user, Point.COMMIT);
        return step(lent -> lent.commit(new ScopedStatement(SqlTraits.COMMIT, by, exempt)));
    }

    Future<?> rollBack() {
        return step(StatementSender::rollBack);
    }

    /** Gives the connection back after what is queued, outside any transaction. */
    Future<?> giveBack() {
        return step(lent -> lent.finish().andThen(done -> {
            givenBack = true;
            tokens.close();
            metered.returned();
            if (user != null) {
                user.noteWork();
            }
            pool.takeBack(this, lent.session, lent.wasCutShort());
        }));
    }

    <R> Future<R> step(Function<StatementSender, ? extends Future<? extends R>> work) {
        StatementSender lent = requireNonNull(sender);
        Promise<R> done = Promise.promise();
        lent.session.execute(() -> steps.add(
                () -> givenBack
                        ? Future.<R>failedFuture(requireNonNullElse(aborted, ClosedConnectionException.INSTANCE))
                        : work.apply(lent),
                done));
        return done.future();
    }

    /** Out of turn, since it concerns the command that is running. */
    private void interruptIfStopped() {
        StatementSender lent = sender;
        if (lent != null) {
            lent.session.execute(() -> {
                if (!givenBack) {
                    lent.interruptIfStopped();
                }
            });
        }
    }

    private final class Watch implements StopToken.Listener {
        final StopToken watched;

        Watch(StopToken watched) {
            this.watched = watched;
        }

        @Override
        public void onStop(Problem reason) {
            if (watched.equals(token)) {
                stopWaiting(reason);
            }
            interruptIfStopped();
            if (kind == Kind.STOCK_CONNECTION && sender != null) {
                step(lent -> lent.noteStop(reason));
            }
            reviewTransaction();
        }

        @Override
        public void onLifted() {
            if (sender == null) {
                pool.liftDeadline(ReactiveLease.this);
            }
            reviewTransaction();
        }

        private void reviewTransaction() {
            if (kind.isOpen() && sender != null) {
                step(lent -> lent.reviewTransaction(this::reviewTransaction));
            }
        }
    }

    @Override
    protected int preference(ReactiveConnection candidate, long nowNanos) {
        // Shared among many, a change of timeout costs less than a backend that has gone cold.
        boolean fits = token != null
                && token.scope().hasDeadline()
                && (token.scope() instanceof SharedScope
                        || candidate.timeouts.fits(
                                nanosLeft(nowNanos) / 1_000_000,
                                token.scope().operation().maxStatementMs()));
        return (fits ? FITS : 0) + (candidate.sharesLoopWith(home) ? NEAR : 0);
    }

    /** A shared statement is left alone, since its callers would each send it again. */
    @Override
    protected boolean isPreemptible() {
        StatementSender lent = sender;
        return lent != null && lent.isCancellable() && token != null && !(token.scope() instanceof SharedScope);
    }
}
