package dev.curfew.internal.overload;

import static java.util.Objects.requireNonNull;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.StopToken;
import org.jspecify.annotations.Nullable;

/** Someone who wants a connection or a thread, and then holds it. The queue's lock guards its fields. */
public abstract class Borrower<C> {
    /** The parts of a {@link #preference}: the connection needs no new timeout, and it is on the borrower's event loop. */
    protected static final int FITS = 2;

    protected static final int NEAR = 1;

    static final int SUITS_BEST = FITS + NEAR;

    final @Nullable AbstractScope scope;
    Claim claim;
    long askedNanos;
    long lentNanos;
    boolean preempted;

    /** How many of its lane had been served when it came. */
    long servedBefore;

    /** And how many of all lanes. */
    long turnsBefore;

    private @Nullable Lane<C> lane;

    /** Its work must have ended {@code earlyNanos} before the token's deadline. */
    protected Borrower(
            Allocator<C> allocator, @Nullable AbstractScope scope, @Nullable StopToken token, long earlyNanos) {
        this(scope, allocator.claimOf(scope, token, earlyNanos));
    }

    Borrower(@Nullable AbstractScope scope, Claim claim) {
        this.scope = scope;
        this.claim = claim;
    }

    /** It now holds the resource, and must give it back. */
    protected abstract void lend(C resource);

    /** It has left the queue with nothing. */
    protected abstract void refuse(Throwable reason);

    /** How well a connection suits. */
    protected int preference(C resource, long nowNanos) {
        return SUITS_BEST;
    }

    /** Whether it is running a statement that could be cancelled now. */
    protected boolean isPreemptible() {
        return false;
    }

    protected final long nanosLeft(long now) {
        return claim.kind() == Claim.Kind.NO_DEADLINE ? Long.MAX_VALUE : claim.dueNanos() - now;
    }

    /** Whether it will have spent over half of the time that it came with by then. */
    final boolean isPressedAt(long time) {
        return time - askedNanos > nanosLeft(time);
    }

    final Lane<C> lane() {
        return requireNonNull(lane);
    }

    final void join(Lane<C> chosen, long now) {
        lane = chosen;
        askedNanos = now;
        servedBefore = chosen.served;
    }
}
