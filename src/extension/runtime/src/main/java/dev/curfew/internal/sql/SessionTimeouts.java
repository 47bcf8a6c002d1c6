package dev.curfew.internal.sql;

import dev.curfew.internal.scope.Budget;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The timeouts in force on one connection, and the command that makes them fit a budget. It does no I/O.
 *
 * <p>Inside a transaction they are set locally, so that neither a rollback nor a pooler can leave one behind.
 */
public final class SessionTimeouts {
    /** Asks a new connection for its backend's process id and its two timeouts. */
    public static final String GREETING =
            "SELECT pg_backend_pid(), current_setting('statement_timeout'), current_setting('idle_in_transaction_session_timeout')";

    /** Asks for the two again. A query would take the transaction's snapshot, after which its isolation cannot be set. */
    public static final String SHOW = "SHOW statement_timeout; SHOW idle_in_transaction_session_timeout";

    /** Postgres closes the connection of a transaction that is idle for too long, so our own rollback must come first. */
    private static final long IDLE_GRACE_MS = 1000;

    /** One of the two. Its own value is the role's, the database's or the application's. */
    private final class Setting {
        volatile long sessionMs;
        long ownMs;
        long localMs;
        long ownLocalMs;

        /** Values of ours that the borrower may have read, each with the own value that it stood for. */
        final Map<Long, Long> seen = new HashMap<>();

        /** Values of ours that the session may have, if the last command that set one has failed or was undone. */
        final Set<Long> possible = new HashSet<>();

        /** Values that this transaction has had, and a savepoint may bring back, each with the own value of that time. */
        final Map<Long, Long> replaced = new HashMap<>();

        Setting(String shown) {
            ownMs = sessionMs = StatementTimeout.parse(shown);
        }

        long inForce() {
            return inTransaction ? localMs : sessionMs;
        }

        long own() {
            return inTransaction ? ownLocalMs : ownMs;
        }

        void begin() {
            localMs = sessionMs;
            ownLocalMs = ownMs;
            replaced.clear();
        }

        void put(long valueMs, long newOwnMs) {
            if (inTransaction) {
                replaced.putIfAbsent(localMs, ownLocalMs);
                localMs = valueMs;
                ownLocalMs = newOwnMs;
                return;
            }
            if (sessionMs != StatementTimeout.UNKNOWN && valueMs != StatementTimeout.UNKNOWN) {
                possible.clear();
            }
            if (sessionMs != ownMs) {
                possible.add(sessionMs);
            }
            sessionMs = valueMs;
            ownMs = newOwnMs;
        }

        long choose(long leftMs, long maxMs, boolean mayRaise) {
            var rule = new StatementTimeout(maxMs).under(mayRaise ? 0 : own());
            return leftMs == Budget.NONE ? own() : rule.covers(inForce(), leftMs) ? inForce() : rule.choose(leftMs);
        }

        /** Code that puts back a value of ours means the one that it would have read without Curfew. */
        void shown(String shown) {
            long shownMs = StatementTimeout.parse(shown);
            put(shownMs, seen.getOrDefault(shownMs, ownBehind(shownMs)));
        }

        private long ownBehind(long shownMs) {
            if (inForce() != StatementTimeout.UNKNOWN) {
                return shownMs == inForce() ? own() : shownMs;
            }
            long ofSession = possible.contains(shownMs) ? ownMs : shownMs;
            return inTransaction ? replaced.getOrDefault(shownMs, ofSession) : ofSession;
        }
    }

    private final Setting statement;
    private final Setting idle;
    private boolean inTransaction;

    /** The application may have set one: by its last statement, or earlier, where that may yet be undone. */
    private boolean justSet;

    private boolean setEarlier;

    /** Takes what {@code SHOW} says of a new connection's two timeouts. */
    public SessionTimeouts(String statement, String idleInTransaction) {
        this.statement = new Setting(statement);
        this.idle = new Setting(idleInTransaction);
    }

    /** Call it whenever a transaction may have begun or ended. */
    public void inTransaction(boolean open) {
        boolean begins = open && !inTransaction;
        inTransaction = open;
        if (begins) {
            statement.begin();
            idle.begin();
        }
    }

    /**
     * The command to send ahead of a statement, or null if none is needed. With no deadline, it restores what the
     * connection had.
     *
     * @param mayRaise whether to overrule a lower timeout of the role's, the database's or the application's
     */
    public @Nullable String fit(long leftMs, long maxMs, boolean mayRaise) {
        boolean bound = leftMs != Budget.NONE;
        long statementMs = statement.choose(leftMs, maxMs, mayRaise);
        // On the session it would apply to a later user's transaction, as soon as a failure undid that one's own.
        long idleMs = bound && !inTransaction
                ? idle.inForce()
                : idle.choose(bound ? leftMs + IDLE_GRACE_MS : leftMs, Budget.NONE, mayRaise);
        boolean idleChanges = idleMs != idle.inForce();
        if (statementMs == statement.inForce() && !idleChanges) {
            return null;
        }
        statement.put(statementMs, statement.own());
        idle.put(idleMs, idle.own());
        String set = inTransaction ? "SET LOCAL " : "SET ";
        return set + "statement_timeout = " + statementMs
                + (idleChanges ? "; " + set + "idle_in_transaction_session_timeout = " + idleMs : "");
    }

    /** After a command of ours has failed, or a rollback to a savepoint may have undone it. */
    public void forget() {
        statement.put(StatementTimeout.UNKNOWN, statement.own());
        idle.put(StatementTimeout.UNKNOWN, idle.own());
    }

    /** Call it as a statement of the application's is sent. */
    public void sending(SqlTraits sql) {
        if (sql.readsTimeout()) {
            statement.seen.putIfAbsent(statement.inForce(), statement.own());
            idle.seen.putIfAbsent(idle.inForce(), idle.own());
        }
    }

    /** A statement of the application's has succeeded. */
    public void ran(SqlTraits sql, boolean open) {
        inTransaction(open);
        justSet |= sql.setsTimeout();
        if (sql.controlsTransaction() && open) {
            // A rollback to a savepoint, or a chained commit, may have undone ours and the application's.
            forget();
            justSet |= setEarlier;
        }
    }

    /** A statement has been sent that we do not follow. */
    public void passed(SqlTraits sql) {
        setEarlier |= sql.setsTimeout();
    }

    /** Whether to send {@link #SHOW} now. What was set inside a transaction may outlast it or not, and is asked for twice. */
    public boolean needsShow() {
        return justSet || (setEarlier && !inTransaction);
    }

    /** Takes the answer to {@link #SHOW}. A new value is the application's. */
    public void shown(String statementTimeout, String idleTimeout) {
        justSet = false;
        setEarlier = inTransaction;
        statement.shown(statementTimeout);
        idle.shown(idleTimeout);
    }

    /** The borrower has given the connection back. */
    public void returned() {
        statement.seen.clear();
        idle.seen.clear();
    }

    /** Zero if there is none. */
    public long statementMs() {
        return statement.inForce();
    }

    /** Whether the {@code statement_timeout} in force is from a budget. */
    public boolean isOurs() {
        return statement.inForce() != statement.own();
    }

    /** For an idle connection, from any thread. */
    public boolean fits(long leftMs, long maxMs) {
        return new StatementTimeout(maxMs).covers(statement.sessionMs, leftMs);
    }
}
