package dev.curfew.jdbc;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.StopToken;
import dev.curfew.problem.Problem;
import dev.curfew.queue.Borrower;
import dev.curfew.queue.Lender;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One thread's wait for a connection: first in our queue, if it has a deadline, and then in Agroal's. A permit ends with
 * its token at the latest, so a connection that the application leaks costs none.
 */
final class Permit extends Borrower<Object> implements StopToken.Listener {
    private final Lender<Object> lender;
    private final @Nullable StopToken token;

    /** Completed with this object itself if the wait has lost its deadline, and so needs no permit. */
    private final CompletableFuture<Object> granted = new CompletableFuture<>();

    private final AtomicBoolean released = new AtomicBoolean();

    // These are guarded by this object's lock. Agroal lets a waiter go only if it is interrupted.
    private @Nullable Thread inAgroal;
    private boolean interrupted;
    private @Nullable Throwable gaveUp;

    Permit(Lender<Object> lender, @Nullable StopToken token) {
        super(lender, token);
        this.lender = lender;
        this.token = token;
    }

    /** @param patience the pool's own acquisition timeout, which covers both waits. Zero stands for none */
    <T> T await(Command.Source<T> fromAgroal, Duration patience) throws SQLException {
        if (token == null) {
            return fromAgroal.get();
        }
        token.listen(this);
        ScheduledFuture<?> timer = null;
        try {
            if (!lender.borrow(this)) {
                if (!patience.isZero()) {
                    timer = token.scope()
                            .after(patience.toNanos(), () -> giveUp(new SQLException("Sorry, acquisition timeout!")));
                }
                granted.join();
            }
            return inAgroal(fromAgroal);
        } catch (CompletionException refused) {
            throw asSqlException(requireNonNull(refused.getCause()));
        } finally {
            if (timer != null) {
                timer.cancel(false);
            }
        }
    }

    private <T> T inAgroal(Command.Source<T> fromAgroal) throws SQLException {
        synchronized (this) {
            if (gaveUp != null) {
                throw asSqlException(gaveUp);
            }
            inAgroal = Thread.currentThread();
        }
        try {
            return fromAgroal.get();
        } catch (SQLException e) {
            synchronized (this) {
                throw gaveUp != null ? asSqlException(gaveUp) : e;
            }
        } finally {
            synchronized (this) {
                inAgroal = null;
                if (interrupted) {
                    Thread.interrupted();
                }
            }
        }
    }

    private static SQLException asSqlException(Throwable reason) {
        return reason instanceof SQLException own ? own : new JdbcLease.Refusal(reason);
    }

    private void giveUp(Throwable reason) {
        granted.completeExceptionally(reason);
        synchronized (this) {
            gaveUp = reason;
            if (inAgroal != null) {
                interrupted = true;
                inAgroal.interrupt();
            }
        }
    }

    @Override
    public void stop(Problem reason) {
        giveUp(reason);
        release(true);
    }

    @Override
    public void release() {
        granted.complete(this);
        release(false);
    }

    void release(boolean cutShort) {
        if (token == null) {
            return;
        }
        token.forget(this);
        if (!granted.isDone() || granted.isCompletedExceptionally() || equals(granted.join())) {
            lender.withdraw(this);
        } else if (released.compareAndSet(false, true)) {
            lender.giveBack(this, granted.join(), cutShort);
        }
    }

    @Override
    protected void lend(Object permit) {
        if (!granted.complete(permit)) {
            lender.giveBack(this, permit, true);
        }
    }

    @Override
    protected void refuse(Throwable reason) {
        granted.completeExceptionally(reason);
    }

    @Override
    protected boolean waitsFor(Borrower<Object> other) {
        return StopToken.ofSameRequest(token, ((Permit) other).token);
    }
}
