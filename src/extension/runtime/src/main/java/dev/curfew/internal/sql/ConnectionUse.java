package dev.curfew.internal.sql;

import dev.curfew.internal.scope.AbstractScope;
import dev.curfew.internal.scope.StopToken;
import org.jspecify.annotations.Nullable;

/**
 * What a stop means for one borrower's use of a connection, for JDBC and the reactive client alike. It says
 * which statement is refused, and whether the connection is fit for its next user. It does no I/O, and has no lock.
 *
 * <p>A transaction that was open at a stop is <em>doomed</em>. We roll it back at once, which frees its locks. To the
 * application it stays a failed transaction, as after any error, until it commits, which fails, or rolls back.
 */
public final class ConnectionUse {
    /** Frees the session's advisory locks, which a function may have taken with no sign of it in the SQL. */
    public static final String UNLOCK_ALL = "SELECT pg_advisory_unlock_all()";

    /** What becomes of an open transaction. */
    public enum Review {
        CARRY_ON,
        ROLL_BACK,
        /** The request has been answered, so it goes on with no deadline. */
        LIFT_TIMEOUTS,
        /** A stop has caught it, but exempt work may have joined it. Review it again when that has ended. */
        LIFT_TIMEOUTS_FOR_NOW
    }

    private volatile @Nullable StopToken transaction;
    private volatile @Nullable Throwable doomed;

    /** A statement has run, or has committed. Either may have called a function that locked or set something. */
    private boolean anyRan;

    private boolean anyCommitted;

    /** The SQL shows that the session has a setting, role, lock or LISTEN of this borrower's. */
    private boolean changed;

    /** The open transaction holds such a change, or a statement that may be the undoing of one. */
    private boolean willChange;

    private boolean willCleanUp;

    /** A stop has found the session changed, and nothing that may be clean-up has committed since. */
    private boolean awaitsCleanUp;

    /** A stop has refused a statement, which may have been clean-up by a function. */
    private boolean refused;

    /** A stop has rolled back what may have been clean-up. No later clean-up makes up for that. */
    private boolean cleanUpUndone;

    private final @Nullable AbstractScope borrower;
    private boolean wrote;

    /** The scope is told when a write commits. */
    public ConnectionUse(@Nullable AbstractScope borrower) {
        this.borrower = borrower;
    }

    /** The token that the open transaction began under. */
    public @Nullable StopToken transaction() {
        return transaction;
    }

    /** For a statement that begins a transaction or runs in one. That keeps its first token. */
    public void join(@Nullable StopToken token) {
        if (!StopToken.isBinding(transaction)) {
            transaction = token;
        }
    }

    public boolean isDoomed() {
        return doomed != null;
    }

    /** Null if the statement may be sent. */
    public @Nullable Throwable reasonToRefuse(ScopedStatement statement, long now) {
        if (statement.sql().rollsBack() || statement.sql().onlyTouchesSession()) {
            return null;
        }
        return doomed != null ? doomed : reasonToStop(statement, now);
    }

    /** Exempt work runs to its end in a transaction that a stop has caught, but cannot commit it. */
    public @Nullable Throwable reasonToStop(ScopedStatement statement, long now) {
        Throwable own = StopToken.reasonToStop(statement.token(), now);
        return own != null || (statement.exempt() && !statement.sql().commits())
                ? own
                : StopToken.reasonToStop(transaction, now);
    }

    /** For a statement that was cancelled or has timed out: our reason, or null if that is not of our making. */
    public @Nullable Throwable explain(ScopedStatement statement, long sentNanos, long now) {
        Throwable reason = reasonToStop(statement, now);
        return reason != null ? reason : statement.tooLong(now - sentNanos);
    }

    /** Ask it when a token has been stopped or lifted, while a transaction is open and no statement is running. */
    public Review review(long now) {
        StopToken token = transaction;
        if (token == null) {
            return Review.CARRY_ON;
        } else if (StopToken.reasonToStop(token, now) == null) {
            return StopToken.isBinding(token) ? Review.CARRY_ON : Review.LIFT_TIMEOUTS;
        }
        return token.scope().lifecycle().hasExemptWork() ? Review.LIFT_TIMEOUTS_FOR_NOW : Review.ROLL_BACK;
    }

    /** A statement has ended. It ran in a doomed transaction only if it touches nothing but the session. */
    public void ran(SqlTraits sql, boolean succeeded, boolean stillInTransaction) {
        anyRan |= !sql.controlsTransaction();
        anyCommitted |= sql.isProcedure() && !stillInTransaction;
        wrote |= succeeded && sql.writes();
        changed |= sql.survivesRollback();
        willChange |= succeeded && sql.changesSession();
        willCleanUp |= succeeded && sql.onlyTouchesSession();
        if (!stillInTransaction && (doomed == null || sql.rollsBack())) {
            ended(succeeded && !sql.rollsBack());
        }
    }

    /** The transaction is over for the application too. */
    public void ended(boolean committed) {
        if (committed) {
            anyCommitted = true;
            changed |= willChange;
            awaitsCleanUp &= !willCleanUp;
        }
        if (committed && wrote && borrower != null) {
            borrower.markBegun();
        }
        wrote = false;
        cleanUpUndone |= doomed != null && willCleanUp && changed;
        willChange = false;
        willCleanUp = false;
        transaction = null;
        doomed = null;
    }

    /** A stop has failed a statement, or has caught a transaction, which the caller must now roll back. */
    public void stopped(Throwable reason, boolean inTransaction) {
        awaitsCleanUp = changed;
        if (inTransaction && doomed == null) {
            doomed = reason;
        }
    }

    /** A statement was not sent, and may have been the application's clean-up. A commit that is refused ends its transaction. */
    public void refused(SqlTraits sql, Throwable reason, boolean inTransaction) {
        stopped(reason, inTransaction);
        if (sql.commits()) {
            ended(false);
        } else {
            refused = true;
        }
    }

    /** Whether the session may hold a setting, role or lock that the application's clean-up would have removed. */
    public boolean mustBeClosed() {
        return awaitsCleanUp || cleanUpUndone || (refused && (anyCommitted || changed));
    }

    /** Whether to send {@link #UNLOCK_ALL} on a connection that is kept. */
    public boolean mayHoldLocks() {
        return refused && anyRan;
    }
}
