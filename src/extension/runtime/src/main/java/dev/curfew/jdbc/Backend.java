package dev.curfew.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.curfew.deadline.Budget;
import dev.curfew.postgres.Server;
import dev.curfew.postgres.Timeouts;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** One physical connection, through its borrowers. Whoever sends on it from another thread holds its lock. */
final class Backend {
    private static final long FRESH_NANOS = 1_000_000_000;

    final BaseConnection driver;
    final ReentrantLock lock = new ReentrantLock();
    final Timeouts timeouts;

    /** Behind a pooler, each transaction may get another backend, so nothing is set for the session. */
    final boolean pooled;

    /** Who may still act on it. Guarded by the lock. */
    @Nullable
    JdbcLease borrower;

    private boolean unwatched;
    private boolean standby;
    private long askedNanos = System.nanoTime() - FRESH_NANOS;

    Backend(BaseConnection driver) throws SQLException {
        this.driver = driver;
        try (ResultSet row = query(Timeouts.GREETING)) {
            pooled = row.getInt(1) != driver.getBackendPID();
            timeouts = new Timeouts(row.getString(2), row.getString(3));
        }
    }

    boolean inTransaction() {
        return driver.getTransactionState() != TransactionState.IDLE;
    }

    /** Puts the connection's own timeouts back, for a borrower that we do not watch. */
    void leaveAlone() throws SQLException {
        lendTo(null);
        fit(Budget.NONE, Budget.NONE);
        unwatched = true;
    }

    void lendTo(@Nullable JdbcLease next) throws SQLException {
        lock.lock();
        try {
            borrower = next;
        } finally {
            lock.unlock();
        }
        timeouts.inTransaction(inTransaction());
        if (next != null && unwatched) {
            learnOwnTimeout();
        }
    }

    /** Whether the application has set a timeout of its own. One that it set in a transaction may outlast it or not. */
    void learnOwnTimeout() throws SQLException {
        if (driver.getTransactionState() != TransactionState.FAILED) {
            timeouts.inTransaction(inTransaction());
            unwatched = inTransaction();
            try (ResultSet row = query("SHOW statement_timeout")) {
                timeouts.shown(row.getString(1));
            }
        }
    }

    /** Sets the timeouts for the next statement, if those in force do not fit. */
    void fit(long leftMs, long maxMs) throws SQLException {
        boolean begins = !inTransaction() && !driver.getAutoCommit();
        timeouts.inTransaction(inTransaction());
        if (driver.getTransactionState() == TransactionState.FAILED) {
            timeouts.forget();
        } else if (pooled && begins && leftMs != Budget.NONE) {
            timeouts.inTransaction(true);
            try (Statement first = driver.createStatement()) { // The driver sends its BEGIN ahead of this.
                first.execute(requireNonNullElse(timeouts.fit(leftMs, maxMs, false, false), ""));
            }
        } else if (!pooled || inTransaction()) {
            String set = timeouts.fit(leftMs, maxMs, false, begins);
            if (set != null) {
                send(set);
            }
        }
    }

    /** Opens a transaction of our own, behind the driver's back, for one statement that would commit by itself. */
    void begin(long leftMs, long maxMs) throws SQLException {
        timeouts.inTransaction(false);
        timeouts.inTransaction(true);
        send("BEGIN; " + requireNonNullElse(timeouts.fit(leftMs, maxMs, false, false), ""));
    }

    void rollBack() throws SQLException {
        if (inTransaction()) {
            send("ROLLBACK");
        }
    }

    boolean hasStandby(long now) throws SQLException {
        if (now - askedNanos >= FRESH_NANOS) {
            try (ResultSet row = query("SELECT " + Server.HAS_STANDBY)) {
                standby = row.getBoolean(1);
                askedNanos = now;
            }
        }
        return standby;
    }

    /** Neither this nor {@link #query} makes the driver begin a transaction. */
    void send(String sql) throws SQLException {
        try {
            driver.execSQLUpdate(sql);
        } catch (SQLException e) {
            timeouts.forget();
            throw e;
        }
    }

    private ResultSet query(String sql) throws SQLException {
        ResultSet rows = driver.execSQLQuery(sql);
        rows.next();
        return rows;
    }
}
