package dev.curfew.internal.overload;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.StopToken;
import dev.curfew.problem.Problem;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A place in the queue before a pool that is not ours, and then the right to one of its connections. It ends with its token
 * at the latest, so a connection that the application leaks costs none.
 */
public class Permit extends Borrower<Object> implements StopToken.Listener {
    /** Completes when the pool may be asked, and fails with the reason if it may not. */
    protected final CompletableFuture<Object> granted = new CompletableFuture<>();

    private final Allocator<Object> allocator;

    /** With no deadline it is the scope's own, which tells of the request's end. */
    private final StopToken token;

    private final boolean bound;
    private final AtomicReference<@Nullable Object> held = new AtomicReference<>();

    protected Permit(Allocator<Object> allocator, AbstractScope scope, @Nullable StopToken token, long earlyNanos) {
        super(allocator, scope, token, earlyNanos);
        this.allocator = allocator;
        this.bound = token != null;
        this.token = token != null ? token : scope.root().lifecycle().budget();
    }

    /** Returns whether it was granted at once. */
    protected final boolean ask() {
        boolean atOnce = allocator.borrow(this);
        token.listen(this);
        return atOnce;
    }

    /** Ends the wait, and gives back what it holds. It may be called again. */
    public final void release(boolean cutShort) {
        token.forget(this);
        if (granted.cancel(false) || held.get() == null) {
            allocator.withdraw(this);
        }
        giveBack(cutShort);
    }

    private void giveBack(boolean cutShort) {
        Object permit = held.getAndSet(null);
        if (permit != null) {
            allocator.giveBack(this, permit, cutShort);
        }
    }

    @Override
    protected final void lend(Object permit) {
        held.set(permit);
        if (!granted.complete(permit)) {
            giveBack(true);
        }
    }

    @Override
    protected void refuse(Throwable reason) {
        granted.completeExceptionally(reason);
    }

    @Override
    public final void onStop(Problem reason) {
        if (bound) {
            refuse(reason);
        }
        stopQueueing();
    }

    @Override
    public final void onLifted() {
        stopQueueing();
    }

    /** Work that outlasts its request, and has not been refused, waits as it would without Curfew. */
    private void stopQueueing() {
        granted.complete(this);
        release(true);
    }
}
