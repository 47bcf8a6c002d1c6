package dev.curfew.internal.jdbc;

import io.agroal.pool.ConnectionHandler;
import java.sql.SQLException;

/** The build makes Agroal call this as a connection comes back, by whatever way, before it is reset. */
public final class AgroalHook {
    private AgroalHook() {}

    public static void beforeReturn(ConnectionHandler handler) {
        JdbcConnection backend = QueryExecutorWrapper.backendOf(handler.rawConnection());
        if (backend == null) {
            return;
        }
        backend.borrowed = false;
        backend.marker = null;
        JdbcPermit permit = backend.permit;
        if (permit != null) {
            backend.permit = null;
            permit.release(false);
        }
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
}
