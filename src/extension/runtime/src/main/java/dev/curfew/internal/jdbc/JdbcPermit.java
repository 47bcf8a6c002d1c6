package dev.curfew.internal.jdbc;

import static java.util.Objects.requireNonNull;

import dev.curfew.internal.overload.Allocator;
import dev.curfew.internal.overload.Permit;
import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.StopToken;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One thread's wait for a connection: first in our queue, and then in Agroal's. */
final class JdbcPermit extends Permit {
    private final AbstractScope user;
    private volatile BooleanSupplier cancellable = () -> false;

    // These are guarded by this object's lock. Agroal lets a waiter go only if it is interrupted.
    private @Nullable Thread inAgroal;
    private boolean interrupted;
    private @Nullable Throwable gaveUp;

    JdbcPermit(Allocator<Object> allocator, AbstractScope user, @Nullable StopToken token) {
        super(allocator, user, token, 0);
        this.user = user;
    }

    /** @param patience the pool's own acquisition timeout, which covers both waits. Zero stands for none */
    <T> T await(Command.Source<T> fromAgroal, Duration patience) throws SQLException {
        ScheduledFuture<?> timer = null;
        try {
            if (!ask() && !patience.isZero()) {
                timer = user.after(patience.toNanos(), () -> refuse(new SQLException("Sorry, acquisition timeout!")));
            }
            granted.join();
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

    @Override
    protected void refuse(Throwable reason) {
        super.refuse(reason);
        synchronized (this) {
            gaveUp = reason;
            if (inAgroal != null) {
                interrupted = true;
                inAgroal.interrupt();
            }
        }
    }

    void preemptibleWhile(BooleanSupplier condition) {
        cancellable = condition;
    }

    @Override
    protected boolean isPreemptible() {
        return cancellable.getAsBoolean();
    }
}
