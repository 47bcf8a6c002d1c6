package dev.curfew.internal.jdbc;

import io.agroal.pool.ConnectionHandler;
import io.agroal.pool.Pool;
import java.sql.SQLException;

/** The build makes Agroal call these as a connection comes back, by whatever way. */
public final class AgroalHook {
    private AgroalHook() {}

    /** Before it is reset. */
    public static void beforeReturn(ConnectionHandler handler) {
        JdbcConnection backend = QueryExecutorWrapper.backendOf(handler.rawConnection());
        if (backend == null) {
            return;
        }
        backend.borrowed = false;
        backend.marker = null;
        JdbcLease lease = backend.lease;
        boolean fit = lease == null || lease.close();
        if (handler.isEnlisted() && backend.inTransaction()) {
            // Agroal sends no ROLLBACK if another thread was in the transaction as it ended, and its reset would
            // commit.
            backend.lock.lock();
            try {
                backend.rollBack();
            } catch (SQLException lost) {
                fit = false;
            } finally {
                backend.lock.unlock();
            }
        }
        if (!fit) {
            handler.setFlushOnly();
        }
    }

    /**
     * The next waiter is let through only afterwards. One who enters Agroal just before can miss the connection, or is not
     * told that it was dropped, and then waits for the whole acquisition timeout.
     */
    public static void returnTo(Pool pool, ConnectionHandler handler) throws SQLException {
        JdbcConnection backend = QueryExecutorWrapper.backendOf(handler.rawConnection());
        Runnable releasePermit = null;
        if (backend != null) {
            releasePermit = backend.releasePermit;
            backend.releasePermit = null;
        }
        try {
            pool.returnConnectionHandler(handler);
        } finally {
            if (releasePermit != null) {
                releasePermit.run();
            }
        }
    }
}
