package dev.curfew.postgres;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.Scope;
import dev.curfew.deadline.StopToken;
import org.jspecify.annotations.Nullable;

/**
 * Internal: one statement, with what it has to obey. Each has its own, since the request, its clean-up and its exempt
 * work can all use one connection.
 */
public record Request(SqlTraits sql, @Nullable StopToken token, boolean exempt) {
    /** Whether a statement can be cancelled. */
    public enum Cancel {
        NEVER,
        /** It may be committing, and a cancel would end its wait for a synchronous standby. */
        UNLESS_STANDBY,
        ALWAYS
    }

    /** A statement that a stop does not refuse needs some time, though its budget is spent. */
    private static final long LEAST_TO_RESET_MS = 1000;

    public static Request of(SqlTraits sql, @Nullable Scope by) {
        return new Request(sql, by == null ? null : by.token(), by != null && by.isExempt());
    }

    public boolean isBound() {
        return StopToken.unlessReleased(token) != null;
    }

    /** What its {@code statement_timeout} should cover. */
    public long millisLeft() {
        long leftMs = StopToken.millisLeft(token);
        return sql.onlyTouchesSession() ? Math.max(leftMs, LEAST_TO_RESET_MS) : leftMs;
    }

    public long maxStatementMs() {
        return token == null ? Budget.NONE : token.scope().operation().maxStatementMs();
    }

    /**
     * Whether a statement that would commit by itself gets a transaction of ours. It needs one if a cancel could meet
     * its commit's wait for a standby, or if a pooler would leave a session's timeout to another client.
     */
    public boolean wantsTransaction(boolean pooled, boolean standby) {
        return isBound() && (pooled || standby) && !sql.controlsTransaction() && !sql.onlyTouchesSession();
    }

    public Cancel cancel(boolean inTransaction) {
        if (sql.commits() || sql.rollsBack() || sql.onlyTouchesSession()) {
            return Cancel.NEVER;
        }
        return inTransaction && !sql.controlsTransaction() ? Cancel.ALWAYS : Cancel.UNLESS_STANDBY;
    }

    /** Whether a statement that Postgres has ended after this time reached the operation's longest. */
    public boolean tookTooLong(long nanos) {
        return isBound() && nanos / 1_000_000 + 1 >= maxStatementMs();
    }
}
