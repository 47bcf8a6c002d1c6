package dev.curfew.jdbc;

import static java.util.Objects.requireNonNull;

import dev.curfew.deadline.Scope;
import dev.curfew.problem.Problem;
import dev.curfew.queue.Borrower;
import dev.curfew.queue.Lender;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One thread's wait for a connection: first in our queue, if it has a deadline, and then in Agroal's. */
final class Permit extends Borrower<Object> {
    private final Lender<Object> lender;
    private final Scope scope;
    private final CompletableFuture<Object> granted = new CompletableFuture<>();
    private final AtomicBoolean released = new AtomicBoolean();

    /** Who waits inside Agroal, which lets a waiter go only if it is interrupted. Guarded by this object's lock. */
    private @Nullable Thread inAgroal;

    private boolean interrupted;

    Permit(Lender<Object> lender, Scope scope) {
        super(lender, scope);
        this.lender = lender;
        this.scope = scope;
    }

    /** Throws a {@link Problem} if it is refused or stopped. */
    <T> T await(JdbcLease.Step<T> fromAgroal) throws SQLException {
        if (scope.hasDeadline() && !lender.borrow(this)) {
            try {
                granted.join();
            } catch (CompletionException refused) {
                throw (Problem) requireNonNull(refused.getCause());
            }
        }
        synchronized (this) {
            if (scope.isStopped() && scope.isBinding()) {
                scope.check();
            }
            inAgroal = Thread.currentThread();
        }
        try {
            return requireNonNull(fromAgroal.run());
        } finally {
            synchronized (this) {
                inAgroal = null;
                if (interrupted) {
                    Thread.interrupted();
                }
            }
        }
    }

    /** A permit ends with its scope at the latest, so a connection that the application leaks costs none. */
    void stop(Problem reason, boolean binding) {
        if (!binding) {
            granted.complete(this);
        } else {
            granted.completeExceptionally(reason);
            synchronized (this) {
                if (inAgroal != null) {
                    interrupted = true;
                    inAgroal.interrupt();
                }
            }
        }
        release(binding);
    }

    void release(boolean cutShort) {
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
        return scope.equals(((Permit) other).scope);
    }
}
