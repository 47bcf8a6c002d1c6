package dev.curfew.postgres;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Stage;
import dev.curfew.deadline.Task;
import dev.curfew.deadline.Trace;
import dev.curfew.problem.Problem;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One use of a connection: waiting for it, working on it and giving it back. The work runs on the session's loop. */
abstract class Loan<T> extends Task<T> implements ConnectionQueue.Borrower<Session> {
    private final Connections connections;
    private final Connections.Share share;
    private final long askedNanos = System.nanoTime();
    private long lentNanos;
    // Each of abort and lend sets one of these and then reads the other, so at least one sees both.
    private volatile boolean aborted;
    private volatile @Nullable Session session;
    private boolean ended;

    Loan(Connections connections) {
        this.connections = connections;
        this.share = connections.shareOf(scope);
    }

    /** Does the work, which must lead to {@link #end}. */
    abstract void use(Session session);

    /** Stops the work early. It must still lead to {@link #end}. */
    void interrupt(Session session) {
        session.interrupt();
    }

    @Override
    protected final void start() {
        enter(Stage.QUEUE);
        connections.borrow(this);
    }

    @Override
    protected final void abort() {
        aborted = true;
        Session lent = session;
        if (lent == null) {
            connections.withdraw(this);
        } else {
            lent.execute(() -> {
                if (!ended) {
                    interrupt(lent);
                }
            });
        }
    }

    @Override
    public final ConnectionQueue.Lane<Session> lane() {
        return share.lane();
    }

    @Override
    public final long askedNanos() {
        return askedNanos;
    }

    @Override
    public final long dueNanos() {
        return deadlineNanos();
    }

    @Override
    public final int preference(Session candidate, long nowNanos) {
        long leftMs = (deadlineNanos() - nowNanos) / 1_000_000;
        return (candidate.hasTimeoutFor(leftMs) ? FITS : 0) + (candidate.sharesLoopWith(context()) ? 1 : 0);
    }

    final void lend(Session lent) {
        lentNanos = System.nanoTime();
        share.waits().record(lentNanos - askedNanos, TimeUnit.NANOSECONDS);
        session = lent;
        lent.execute(() -> use(lent));
    }

    final void refuse(Problem reason) {
        if (reason.code().equals(SqlFailures.OVERLOADED.code())) {
            share.refusals().increment();
        }
        fail(reason);
    }

    /** Whether anything more may be sent. Every statement counts as a write, since only Postgres could tell. */
    final boolean maySend() {
        return !aborted && millisLeft() > 0 && mayWrite();
    }

    final Future<RowSet<Row>> run(Session session, String sql, Tuple arguments) {
        if (!maySend()) {
            return tooLate();
        }
        enter(Stage.DATABASE);
        long leftMs = millisLeft();
        Trace span = scope.trace().child("postgres");
        Future<RowSet<Row>> rows = session.run(sql, arguments, leftMs);
        return rows.transform(result -> {
            span.end("postgres", leftMs, result.succeeded() ? null : SqlFailures.label(result.cause()));
            if (result.failed() && SqlFailures.isTimeout(result.cause())) {
                // With budget to spare, it was max-statement-time that ended it.
                Budget reached = millisLeft() > 0 ? new Budget(scope.budget().millis(), false) : scope.budget();
                return Future.failedFuture(reached.exceeded(Stage.DATABASE));
            }
            return rows;
        });
    }

    final <R> Future<R> tooLate() {
        return Future.failedFuture(scope.budget().exceeded(Stage.QUEUE));
    }

    /** Gives the connection back first, so that it is at work again while the result is being handled. */
    final void end(AsyncResult<T> result) {
        Session lent = Objects.requireNonNull(session);
        ended = true;
        long heldNanos = System.nanoTime() - lentNanos;
        boolean cutShort = aborted || result.cause() instanceof Problem;
        Runnable giveBack = () -> connections.giveBack(lent, share.lane(), heldNanos, cutShort);
        lent.whenQuiet(() -> {
            if (lent.isDueForPing()) {
                lent.ping().onComplete(answered -> giveBack.run());
            } else {
                giveBack.run();
            }
        });
        if (result.succeeded()) {
            succeed(result.result());
        } else {
            fail(SqlFailures.forCaller(result.cause()));
        }
    }
}
