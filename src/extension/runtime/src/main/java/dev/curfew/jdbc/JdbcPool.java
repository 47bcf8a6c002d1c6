package dev.curfew.jdbc;

import dev.curfew.deadline.Operations;
import dev.curfew.deadline.Scope;
import dev.curfew.queue.Lender;
import dev.curfew.telemetry.Meters;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.transaction.TransactionIntegration;
import io.agroal.pool.ConnectionFactory;
import io.quarkus.arc.Arc;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/**
 * Stands before one Agroal pool. Agroal serves its waiters in order, so under overload each would get its connection
 * just too late. Work with a deadline therefore first waits for one of as many permits as there are connections.
 */
final class JdbcPool {
    final AgroalDataSource stock;
    final Lender<Object> permits;
    final Operations operations = Arc.container().instance(Operations.class).get();
    final TransactionSynchronizationRegistry transactions =
            Arc.container().instance(TransactionSynchronizationRegistry.class).get();
    final Runnable cancelSent;
    final Runnable cancelUnconfirmed;

    /** Not the worker pool, which may be full of the very threads that are to be freed. */
    final ExecutorService cancellers = Executors.newCachedThreadPool(work -> {
        var thread = new Thread(work, "curfew-cancel");
        thread.setDaemon(true);
        return thread;
    });

    /** False with {@code jdbc.transactions=disabled}: a transaction then keeps no connection. */
    private final boolean enlists;

    private final Map<BaseConnection, Backend> backends = new ConcurrentHashMap<>();

    JdbcPool(String name, AgroalDataSource stock) {
        this.stock = stock;
        enlists = stock.getConfiguration()
                        .connectionPoolConfiguration()
                        .transactionIntegration()
                        .getClass()
                != TransactionIntegration.none().getClass();
        Meters meters = Arc.container().instance(Meters.class).get();
        permits = new Lender<>(name, 0, false, meters);
        cancelSent = meters.counter("curfew.db.cancels.sent", "datasource", name);
        cancelUnconfirmed = meters.counter("curfew.db.cancels.unconfirmed", "datasource", name);
        for (int i = 0;
                i < stock.getConfiguration().connectionPoolConfiguration().maxSize();
                i++) {
            permits.add(new Object());
        }
    }

    /** Null for work that behaves as it would without Curfew. */
    @Nullable
    JdbcLease lease() {
        Scope scope = Scope.binding();
        boolean managed = enlists && transactions.getTransactionStatus() == Status.STATUS_ACTIVE;
        JdbcLease lease = managed ? (JdbcLease) transactions.getResource(this) : null;
        return lease == null && scope != null ? new JdbcLease(this, scope, managed) : lease;
    }

    /** Takes our timeouts off a connection that is lent with no lease. */
    Connection leaveAlone(Connection connection) throws SQLException {
        try {
            Backend used = backends.isEmpty() ? null : backends.get(connection.unwrap(BaseConnection.class));
            if (used != null) {
                used.leaveAlone();
            }
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    Backend backendOf(Connection connection) throws SQLException {
        BaseConnection driver = connection.unwrap(BaseConnection.class);
        Backend known = backends.get(driver);
        if (known == null) {
            backends.keySet().removeIf(old -> old.getQueryExecutor().isClosed());
            known = new Backend(driver);
            backends.put(driver, known);
        }
        return known;
    }

    /** Asks on a connection of its own, as all of the pool's may be busy. */
    boolean mayHaveStandby() {
        try {
            var extra = new ConnectionFactory(stock.getConfiguration()
                            .connectionPoolConfiguration()
                            .connectionFactoryConfiguration())
                    .createConnection();
            try {
                return new Backend(extra.getConnection().unwrap(BaseConnection.class)).hasStandby(System.nanoTime());
            } finally {
                extra.close();
            }
        } catch (SQLException e) {
            return true;
        }
    }
}
