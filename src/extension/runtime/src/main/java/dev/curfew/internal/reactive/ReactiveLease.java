package dev.curfew.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.curfew.deadline.Stage;
import dev.curfew.deadline.StopToken;
import dev.curfew.problem.Problem;
import dev.curfew.queue.Borrower;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.sqlclient.ClosedConnectionException;
import io.vertx.sqlclient.impl.PreparedStatement;
import io.vertx.sqlclient.impl.command.PrepareStatementCommand;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One use of a connection: waiting for it, running commands on it one at a time, and giving it back. Both
 * {@link Database} and the stock pool work through this. Any thread may call it; results come on the session's loop.
 */
final class Loan extends Borrower<Session> {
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

    /** What the wait for the connection obeys. */
    private final @Nullable StopToken token;

    private final Promise<Session> granted = Promise.promise();
    private final StockMeters.Use metered;
    private final StepQueue steps = new StepQueue();
    private Consumer<Throwable> onEviction = this::abort;

    /** The tokens that its statements have come with. Guarded by this object's lock. */
    private final List<Watch> watches = new ArrayList<>(1);

    // Each of abort and lend sets one of these and then reads the other, so at least one sees both.
    private volatile @Nullable Throwable aborted;
    private volatile @Nullable Sender sender;

    private volatile boolean released;

    Loan(ConnectionPool pool, @Nullable StopToken token, Context home, Kind kind) {
        super(pool, token);
        this.pool = pool;
        this.token = token;
        this.home = home;
        this.kind = kind;
        this.metered = pool.stockMeters.newUse();
    }

    /** Waits for a connection. A loan that has got one must be released. */
    Future<Session> acquire() {
        if (token != null) {
            token.scope().enter(Stage.QUEUE);
        }
        metered.asked();
        pool.ask(this);
        watch(token);
        return granted.future();
    }

    boolean isWaiting() {
        return sender == null && !granted.future().isComplete();
    }

    void onEviction(Consumer<Throwable> action) {
        onEviction = action;
    }

    @Override
    protected void lend(Session lent) {
        metered.lent();
        sender = new Sender(pool, lent, kind, () -> aborted);
        lent.execute(() -> granted.complete(lent));
    }

    @Override
    protected void refuse(Throwable reason) {
        if (sender != null) {
            onEviction.accept(reason);
        } else {
            metered.refused();
            forgetTokens();
            granted.fail(reason);
        }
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
        return !kind.isStock() || StopToken.unlessReleased(token) != null;
    }

    /** The function may be called again, if its first statement has changed nothing. */
    <R> Future<R> run(Request request, Function<Session, Future<R>> statement) {
        watch(request.token());
        return step(lent -> lent.run(request, statement));
    }

    Future<PreparedStatement> prepare(Request request, PrepareStatementCommand command) {
        watch(request.token());
        return step(lent -> lent.prepare(request, command));
    }

    Future<?> begin(@Nullable StopToken by, boolean exempt) {
        watch(by);
        return step(lent -> lent.begin(new Request(SqlTraits.BEGIN, by, exempt)));
    }

    Future<?> commit(@Nullable StopToken by, boolean exempt) {
        return step(lent -> lent.commit(new Request(SqlTraits.COMMIT, by, exempt)));
    }

    Future<?> rollBack() {
        return step(Sender::rollBack);
    }

    /** Gives the connection back after what is queued, outside any transaction. */
    Future<?> release() {
        return step(lent -> lent.finish().andThen(done -> {
            released = true;
            forgetTokens();
            metered.returned();
            pool.takeBack(this, lent.session, lent.wasCutShort());
        }));
    }

    <R> Future<R> step(Function<Sender, ? extends Future<? extends R>> work) {
        Sender lent = requireNonNull(sender);
        Promise<R> done = Promise.promise();
        lent.session.execute(() -> steps.add(
                () -> released
                        ? Future.<R>failedFuture(requireNonNullElse(aborted, ClosedConnectionException.INSTANCE))
                        : work.apply(lent),
                done));
        return done.future();
    }

    /** Out of turn, since it concerns the command that is running. */
    private void interruptIfStopped() {
        Sender lent = sender;
        if (lent != null) {
            lent.session.execute(() -> {
                if (!released) {
                    lent.interruptIfStopped();
                }
            });
        }
    }

    private synchronized void watch(@Nullable StopToken next) {
        if (next == null || released || granted.future().failed()) {
            return;
        }
        for (Watch known : watches) {
            if (known.watched.equals(next)) {
                return;
            }
        }
        var watch = new Watch(next);
        watches.add(watch);
        next.listen(watch);
    }

    private synchronized void forgetTokens() {
        watches.forEach(watch -> watch.watched.forget(watch));
    }

    private final class Watch implements StopToken.Listener {
        final StopToken watched;

        Watch(StopToken watched) {
            this.watched = watched;
        }

        @Override
        public void stop(Problem reason) {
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
        public void release() {
            if (sender == null) {
                pool.makePatient(Loan.this);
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
    protected int preference(Session candidate, long nowNanos) {
        // Shared among many, a change of timeout costs less than a backend that has gone cold.
        boolean fits = token != null
                && (token.scope() instanceof SharedScope
                        || candidate.timeouts.fits(
                                (dueNanos - nowNanos) / 1_000_000,
                                token.scope().operation().maxStatementMs()));
        return (fits ? FITS : 0) + (candidate.sharesLoopWith(home) ? NEAR : 0);
    }

    @Override
    protected boolean waitsFor(Borrower<Session> other) {
        return kind.isOpen() && StopToken.ofSameRequest(token, ((Loan) other).token);
    }

    @Override
    protected boolean canYield() {
        Sender lent = sender;
        return lent != null
                && aborted == null
                && token != null
                && StopToken.unlessReleased(token) != null
                && StopToken.reasonToStop(token) == null
                && !token.scope().lifecycle().hasExemptWork()
                && !lent.isCommitting();
    }
}
