package dev.curfew.internal.jdbc;

import dev.curfew.internal.config.MissingHook;
import io.agroal.pool.ConnectionHandler;
import io.agroal.pool.Pool;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.xa.PGXAConnection;

/** The build makes Agroal call these as a connection comes back, by whatever way. */
public final class AgroalHook {
    private static final VarHandle PHYSICAL_OF_XA = physicalOfXa();

    private AgroalHook() {}

    /** Before it is reset. */
    public static void beforeReturn(ConnectionHandler handler) {
        JdbcConnection backend = backendOf(handler);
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
        JdbcConnection backend = backendOf(handler);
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

    /** With XA, Agroal's raw connection is a proxy, which cannot be unwrapped once the connection is lost. */
    private static @Nullable JdbcConnection backendOf(ConnectionHandler handler) {
        Connection raw = handler.getXaResource() instanceof PGXAConnection xa
                ? (BaseConnection) PHYSICAL_OF_XA.get(xa)
                : handler.rawConnection();
        return QueryExecutorWrapper.backendOf(raw);
    }

    private static VarHandle physicalOfXa() {
        try {
            return MethodHandles.privateLookupIn(PGXAConnection.class, MethodHandles.lookup())
                    .findVarHandle(PGXAConnection.class, "conn", BaseConnection.class);
        } catch (ReflectiveOperationException changed) {
            throw new MissingHook("field conn in PGXAConnection");
        }
    }
}
