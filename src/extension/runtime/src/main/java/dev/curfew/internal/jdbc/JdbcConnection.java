package dev.curfew.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.curfew.deadline.Budget;
import dev.curfew.postgres.Server;
import dev.curfew.postgres.SqlStates;
import dev.curfew.postgres.SqlTraits;
import dev.curfew.postgres.Timeouts;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.BaseStatement;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.TransactionState;

/** One physical connection, through its borrowers: what we have set on it, and the SQL of our own that it takes. */
final class Backend {
    private static final long FRESH_NANOS = 1_000_000_000;

    /** A statement sent this long after the last question may have met a standby that has been configured for 5 s. */
    private static final long STALE_NANOS = 3_500_000_000L;

    final BaseConnection driver;
    final QueryExecutor wire;

    /** Whoever sends holds it. What is sent while it is held is our own SQL, and passes the front untouched. */
    final ReentrantLock lock = new ReentrantLock();

    /** Null while its borrower has no deadline, and while it is idle. */
    volatile @Nullable JdbcLease lease;

    // These are guarded by the lock. Until a borrower has had a deadline, nothing is known and nothing has been set.
    private volatile @Nullable Timeouts timeouts;
    private boolean pooled;
    private boolean restored = true;
    private boolean ownTimeoutsTouched;

    private volatile boolean standby;
    private volatile long askedNanos = System.nanoTime() - STALE_NANOS;

    Backend(BaseConnection driver, QueryExecutor wire) {
        this.driver = driver;
        this.wire = wire;
    }

    @Nullable
    JdbcLease leaseToObey() {
        return lock.isHeldByCurrentThread() ? null : lease;
    }

    /** Whether a command can go straight to the socket. */
    boolean isUntouched() {
        return (timeouts == null && lease == null) || lock.isHeldByCurrentThread();
    }

    void run(Command command) throws SQLException {
        JdbcLease current = lease;
        if (isUntouched()) {
            command.send(false);
        } else if (current != null) {
            current.run(command);
        } else {
            runUnbound(command);
        }
    }

    /** For a borrower with no deadline, or for the pool's own interceptors, which get the connection's own timeouts. */
    private void runUnbound(Command command) throws SQLException {
        lock.lock();
        try {
            if (!restored && !command.sql.isEmpty()) {
                fit(Budget.NONE, Budget.NONE, false);
                restored = !inTransaction();
            }
            ownTimeoutsTouched |= command.sql.setsTimeout();
            command.send(false);
        } finally {
            lock.unlock();
        }
    }

    /** Call it before the first statement under a deadline. */
    void greet() throws SQLException {
        if (timeouts == null) {
            try (ResultSet row = query(Timeouts.GREETING)) {
                pooled = row.getInt(1) != driver.getBackendPID();
                timeouts = new Timeouts(row.getString(2), row.getString(3));
            }
        }
    }

    /** Behind a pooler, each transaction may get another backend, so nothing is set for the session. */
    boolean isPooled() {
        return pooled;
    }

    boolean inTransaction() {
        return wire.getTransactionState() != TransactionState.IDLE;
    }

    /** Sets the timeouts for the next statement, if those in force do not fit. */
    void fit(long leftMs, long maxMs, boolean driverBegins) throws SQLException {
        Timeouts known = requireNonNull(timeouts);
        boolean begins = driverBegins && !inTransaction();
        known.inTransaction(inTransaction());
        if (wire.getTransactionState() == TransactionState.FAILED) {
            known.forget();
            return;
        }
        if (ownTimeoutsTouched && !inTransaction()) {
            learnOwnTimeouts();
        }
        if (pooled && begins && leftMs != Budget.NONE) {
            known.inTransaction(true);
            try (Statement first = driver.createStatement()) { // The driver sends its BEGIN ahead of this.
                first.execute(requireNonNullElse(known.fit(leftMs, maxMs, false, false), ""));
            }
        } else if (!pooled || inTransaction()) {
            restored &= leftMs == Budget.NONE;
            String set = known.fit(leftMs, maxMs, false, begins);
            if (set != null) {
                send(set);
            }
        }
    }

    /** Opens a transaction of our own, behind the driver's back. */
    void begin(long leftMs, long maxMs) throws SQLException {
        Timeouts known = requireNonNull(timeouts);
        known.inTransaction(false);
        if (ownTimeoutsTouched) {
            learnOwnTimeouts();
        }
        known.inTransaction(true);
        send("BEGIN; " + requireNonNullElse(known.fit(leftMs, maxMs, false, false), ""));
    }

    void sending(SqlTraits sql) {
        requireNonNull(timeouts).sending(sql);
    }

    /** A statement of the application's has succeeded. */
    void sent(SqlTraits sql) throws SQLException {
        Timeouts known = requireNonNull(timeouts);
        known.inTransaction(inTransaction());
        if (sql.setsTimeout()) {
            learnOwnTimeouts();
        } else if (sql.controlsTransaction() && inTransaction()) {
            known.forget(); // A rollback to a savepoint, or a chained commit, may have undone ours.
        }
    }

    /** What the application has set inside a transaction may outlast it or not, so then it is asked for again. */
    private void learnOwnTimeouts() throws SQLException {
        ownTimeoutsTouched = inTransaction();
        try (var show = (BaseStatement) driver.createStatement()) {
            show.executeWithFlags(Timeouts.SHOW, QueryExecutor.QUERY_SUPPRESS_BEGIN | QueryExecutor.QUERY_ONESHOT);
            String statement = firstText(show.getResultSet());
            show.getMoreResults();
            requireNonNull(timeouts).shown(statement, firstText(show.getResultSet()));
        }
    }

    private static String firstText(ResultSet rows) throws SQLException {
        rows.next();
        return rows.getString(1);
    }

    /** The lease is over. What its borrower has read of our timeouts means nothing to the next. */
    void returned() throws SQLException {
        Timeouts known = timeouts;
        if (known != null) {
            known.inTransaction(inTransaction());
            if (ownTimeoutsTouched && !inTransaction() && !wire.isClosed()) {
                learnOwnTimeouts();
            }
            known.returned();
        }
    }

    void rollBack() throws SQLException {
        if (inTransaction() && !wire.isClosed()) {
            briefly(() -> send("ROLLBACK"));
        }
    }

    /** For a command that is quick, and that no stop watches over. If the network is silent, the connection is closed. */
    void briefly(Command.Action action) throws SQLException {
        try {
            int ownMs = wire.getNetworkTimeout();
            wire.setNetworkTimeout(
                    ownMs > 0 ? Math.min(ownMs, RunningStatement.CONFIRM_MS) : RunningStatement.CONFIRM_MS);
            try {
                action.run();
            } finally {
                if (!wire.isClosed()) {
                    wire.setNetworkTimeout(ownMs);
                }
            }
        } catch (IOException lost) {
            throw new SQLException("The connection has been lost.", "08006", lost);
        }
    }

    /** False behind a pooler in statement mode, which then closes this connection. */
    boolean tryTransaction() throws SQLException {
        try {
            send("BEGIN");
            send("ROLLBACK");
            return true;
        } catch (SQLException e) {
            if (SqlStates.isStatementPooling(e.getMessage())) {
                return false;
            }
            throw e;
        }
    }

    /** Asks the server, unless it has said so within the last second. */
    boolean hasStandby() throws SQLException {
        long now = System.nanoTime();
        if (now - askedNanos >= FRESH_NANOS) {
            try (ResultSet row = query("SELECT " + Server.HAS_STANDBY)) {
                learnOfStandby(row.getBoolean(1), now);
            }
        }
        return standby;
    }

    void learnOfStandby(boolean present, long asked) {
        standby = present;
        askedNanos = asked;
    }

    /** For any thread. Null if it may have got one since it was last asked. */
    @Nullable
    Boolean standbyIfKnown() {
        return (standby || System.nanoTime() - askedNanos < STALE_NANOS) ? standby : null;
    }

    /** Neither this nor {@link #query} makes the driver begin a transaction. */
    void send(String sql) throws SQLException {
        try {
            driver.execSQLUpdate(sql);
        } catch (SQLException e) {
            if (timeouts != null) {
                timeouts.forget();
            }
            throw e;
        } finally {
            if (timeouts != null) {
                timeouts.inTransaction(inTransaction());
            }
        }
    }

    private ResultSet query(String sql) throws SQLException {
        ResultSet rows = driver.execSQLQuery(sql);
        rows.next();
        return rows;
    }
}
