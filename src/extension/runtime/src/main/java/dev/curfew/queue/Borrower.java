package dev.curfew.queue;

import dev.curfew.deadline.Scope;
import dev.curfew.deadline.StopToken;
import org.jspecify.annotations.Nullable;

/** Someone who wants a connection, and then holds it. */
public abstract class Borrower<C> {
    /** The parts of a {@link #preference}: the connection needs no new timeout, and it is on the borrower's event loop. */
    protected static final int FITS = 2;

    protected static final int NEAR = 1;
    static final int SUITS_BEST = FITS + NEAR;

    final long askedNanos;
    final @Nullable Object owner;
    protected final long dueNanos;
    Lane<C> lane;
    long lentNanos;
    boolean evicted;

    @Nullable
    Scope asker;

    /** Takes its place from the operation, the caller and the deadline of the token, if there is one. */
    protected Borrower(Lender<C> lender, @Nullable StopToken token) {
        this(
                lender.laneOf(token),
                token == null ? null : token.scope().owner(),
                System.nanoTime(),
                token == null ? 0 : token.deadlineNanos());
        asker = token == null ? null : token.scope();
    }

    Borrower(Lane<C> lane, @Nullable Object owner, long askedNanos, long dueNanos) {
        this.lane = lane;
        this.owner = owner;
        this.askedNanos = askedNanos;
        this.dueNanos = dueNanos;
    }

    /** It now holds the connection, and must give it back. */
    protected abstract void lend(C connection);

    /** It gets no connection. One that holds a connection must stop its work. */
    protected abstract void refuse(Throwable reason);

    /** How well a connection suits. */
    protected int preference(C connection, long nowNanos) {
        return SUITS_BEST;
    }

    /** Whether its work could be stopped now. A commit cannot. */
    protected boolean canYield() {
        return false;
    }

    /** Whether it may keep its connection until the other has had one too. */
    protected boolean waitsFor(Borrower<C> other) {
        return false;
    }
}
