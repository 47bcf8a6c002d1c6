package dev.curfew.internal.sql;

/**
 * How to send a statement so that a stop can end it and does no other harm. Three facts drive every rule.
 *
 * <ul>
 *   <li>A cancel or a timeout that meets a commit's wait for a synchronous standby makes the commit visible, though the
 *       standby lacks it.
 *   <li>Behind a pooler, a setting outside a transaction stays on a backend that the next client gets.
 *   <li>A timeout cannot be called back if the request is answered and leaves its statement running.
 * </ul>
 */
public final class StatementPolicy {
    /** Where a statement will run. The transaction may be the application's or ours. */
    public record Situation(boolean inTransaction, boolean pooled, boolean standby) {}

    /** Whether the code that sends a statement is sure to wait for it. */
    public enum Sender {
        /** {@code Database}, and JDBC on the thread of the endpoint's own method. */
        WAITS,
        /** The stock reactive client. A lone statement can be sent again, unless it is a procedure. */
        MAY_LEAVE_BUT_CAN_REPEAT,
        /** JDBC on any other thread. */
        MAY_LEAVE
    }

    /** Which timeouts a statement runs under. */
    public enum Timeout {
        FROM_BUDGET,
        /** Those of the role, the database or the application. */
        OWN,
        /** Whatever is in force: nothing may be sent ahead of it. */
        UNCHANGED
    }

    /** Whether a running statement can be cancelled. */
    public enum Cancel {
        NEVER,
        /** It may be committing. */
        UNLESS_STANDBY,
        ALWAYS
    }

    private StatementPolicy() {}

    /** Whether a statement that would commit by itself gets a transaction of ours, so that the commit comes apart. */
    public static boolean needsTransaction(SqlTraits sql, boolean bound, Situation where) {
        return bound
                && !where.inTransaction()
                && (where.pooled() || where.standby())
                && !sql.controlsTransaction()
                && !sql.onlyTouchesSession();
    }

    public static Timeout timeout(SqlTraits sql, Sender sender, Situation where) {
        if (sql.endsTransaction() || (where.pooled() && !where.inTransaction())) {
            return Timeout.UNCHANGED;
        }
        boolean mayCommit = !where.inTransaction() && !sql.isPlain();
        boolean mayBeCutAfterAnswer = switch (sender) {
            case WAITS -> false;
            case MAY_LEAVE_BUT_CAN_REPEAT -> !where.inTransaction() && sql.isProcedure();
            case MAY_LEAVE -> true;
        };
        return mayBeCutAfterAnswer || (mayCommit && where.standby()) ? Timeout.OWN : Timeout.FROM_BUDGET;
    }

    public static Cancel cancel(SqlTraits sql, boolean inTransaction) {
        if (sql.endsTransaction() || sql.onlyTouchesSession()) {
            return Cancel.NEVER;
        }
        return inTransaction && !sql.controlsTransaction() ? Cancel.ALWAYS : Cancel.UNLESS_STANDBY;
    }
}
