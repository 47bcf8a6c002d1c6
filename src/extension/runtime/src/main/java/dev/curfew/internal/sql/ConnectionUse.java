package dev.curfew.postgres;

import dev.curfew.deadline.StopToken;
import org.jspecify.annotations.Nullable;

/**
 * Internal: what a stop means for one borrower's use of a connection, for JDBC and the reactive client alike. It says
 * which statement is refused, and whether the connection is fit for its next user. It does no I/O, and has no lock.
 *
 * <p>A transaction that was open at a stop is <em>doomed</em>. We roll it back at once, which frees its locks. To the
 * application it stays a failed transaction, as after any error, until it commits, which fails, or rolls back.
 */
public final class ConnectionUse {
    /** Frees the session's advisory locks, which a function may have taken with no sign of it in the SQL. */
    public static final String UNLOCK_ALL = "SELECT pg_advisory_unlock_all()";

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

    /** The token that the open transaction began under. */
    public @Nullable StopToken transaction() {
        return transaction;
    }

    /** For a statement that begins a transaction or runs in one. That keeps its first token. */
    public void join(@Nullable StopToken token) {
        if (StopToken.unlessReleased(transaction) == null) {
            transaction = token;
        }
    }

    public boolean isDoomed() {
        return doomed != null;
    }

    /** Null if the statement may be sent. */
    public @Nullable Throwable reasonToRefuse(Request request) {
        if (request.sql().rollsBack() || request.sql().onlyTouchesSession()) {
            return null;
        }
        return doomed != null ? doomed : reasonToStop(request);
    }

    /** Exempt work runs to its end in a transaction that a stop has caught, but cannot commit it. */
    public @Nullable Throwable reasonToStop(Request request) {
        Throwable own = StopToken.reasonToStop(request.token());
        return own != null || (request.exempt() && !request.sql().commits())
                ? own
                : StopToken.reasonToStop(transaction);
    }

    /** A statement has ended. It ran in a doomed transaction only if it touches nothing but the session. */
    public void ran(SqlTraits sql, boolean succeeded, boolean stillInTransaction) {
        anyRan |= !sql.controlsTransaction();
        anyCommitted |= sql.isProcedure() && !stillInTransaction;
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
