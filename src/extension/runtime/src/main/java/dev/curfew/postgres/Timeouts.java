package dev.curfew.postgres;

import dev.curfew.deadline.Budget;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Internal: the timeouts in force on one connection, and the command that makes them fit a budget. It does no I/O.
 *
 * <p>Inside a transaction they are set locally, so that neither a rollback nor a pooler can leave one behind.
 */
public final class Timeouts {
    /** Asks a new connection for its backend's process id and its two timeouts. */
    public static final String GREETING =
            "SELECT pg_backend_pid(), current_setting('statement_timeout'), current_setting('idle_in_transaction_session_timeout')";

    private final long ownIdleMs;
    private long ownMs;
    private volatile long sessionMs;
    private long sessionIdleMs;
    private boolean inTransaction;
    private long ownLocalMs;
    private long localMs;
    private long localIdleMs;

    /** Takes what {@code SHOW} says of a new connection's two timeouts. */
    public Timeouts(String statement, String idleInTransaction) {
        ownMs = sessionMs = StatementTimeout.parse(statement);
        ownIdleMs = sessionIdleMs = StatementTimeout.parse(idleInTransaction);
    }

    /** Call it whenever a transaction may have begun or ended. */
    public void inTransaction(boolean open) {
        if (open && !inTransaction) {
            ownLocalMs = ownMs;
            localMs = sessionMs;
            localIdleMs = sessionIdleMs;
        }
        inTransaction = open;
    }

    /**
     * The command to send ahead of a statement, or null if none is needed. With no deadline, it restores what the
     * connection had.
     *
     * @param mayRaise whether to overrule a lower timeout of the role's, the database's or the application's
     * @param forTransaction whether a transaction is about to begin, which should then need no command of its own
     */
    public @Nullable String fit(long leftMs, long maxMs, boolean mayRaise, boolean forTransaction) {
        long own = inTransaction ? ownLocalMs : ownMs;
        long idleNow = inTransaction ? localIdleMs : sessionIdleMs;
        long statement = choose(statementMs(), leftMs, new StatementTimeout(maxMs).under(mayRaise ? 0 : own), own);
        long idle = !inTransaction && !forTransaction && leftMs != Budget.NONE
                ? idleNow
                : choose(idleNow, leftMs, new StatementTimeout(Budget.NONE).under(mayRaise ? 0 : ownIdleMs), ownIdleMs);
        if (statement == statementMs() && idle == idleNow) {
            return null;
        }
        String set = inTransaction ? "SET LOCAL " : "SET ";
        if (inTransaction) {
            localMs = statement;
            localIdleMs = idle;
        } else {
            sessionMs = statement;
            sessionIdleMs = idle;
        }
        return set + "statement_timeout = " + statement
                + (idle == idleNow ? "" : "; " + set + "idle_in_transaction_session_timeout = " + idle);
    }

    private static long choose(long inForce, long leftMs, StatementTimeout rule, long own) {
        return leftMs == Budget.NONE ? own : rule.covers(inForce, leftMs) ? inForce : rule.choose(leftMs);
    }

    /** After a command of ours has failed, or a rollback to a savepoint may have undone it. */
    public void forget() {
        if (inTransaction) {
            localMs = localIdleMs = StatementTimeout.UNKNOWN;
        } else {
            sessionMs = StatementTimeout.UNKNOWN;
        }
    }

    /** Whether a statement of the application's may change {@code statement_timeout}. A false alarm costs a round trip. */
    public static boolean mayBeChangedBy(String sql) {
        String text = sql.stripLeading();
        if (text.regionMatches(true, 0, "RESET", 0, 5) || text.regionMatches(true, 0, "DISCARD", 0, 7)) {
            return true;
        }
        String lower = text.contains("_timeout") || text.contains("_TIMEOUT") ? text.toLowerCase(Locale.ROOT) : "";
        return lower.contains("statement_timeout")
                && lower.replace("current_setting", "").contains("set");
    }

    /** Takes what {@code SHOW statement_timeout} says after such a statement. A value that is not ours is the application's. */
    public void shown(String statement) {
        long shownMs = StatementTimeout.parse(statement);
        if (shownMs != statementMs() && inTransaction) {
            ownLocalMs = localMs = shownMs;
        } else if (shownMs != statementMs()) {
            ownMs = sessionMs = shownMs;
        }
    }

    /** Zero if there is none. */
    public long statementMs() {
        return inTransaction ? localMs : sessionMs;
    }

    /** For an idle connection, from any thread. */
    boolean fits(long leftMs, long maxMs) {
        return new StatementTimeout(maxMs).covers(sessionMs, leftMs);
    }
}
