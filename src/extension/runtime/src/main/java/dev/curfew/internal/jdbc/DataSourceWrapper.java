package dev.curfew.internal.jdbc;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.AgroalDataSourceMetrics;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.IntSupplier;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;

/** A datasource as the application sees it. The build makes a subclass that passes every other method on. */
public abstract class DataSourceWrapper implements AgroalDataSource {
    protected final AgroalDataSource stock;
    private final transient JdbcPool pool;

    /** Agroal's own figures, with those who wait in our queue counted among its waiters. */
    public abstract static class Metrics implements AgroalDataSourceMetrics {
        protected final AgroalDataSourceMetrics stock;
        private final IntSupplier queued;

        protected Metrics(AgroalDataSourceMetrics stock, IntSupplier queued) {
            this.stock = stock;
            this.queued = queued;
        }

        @Override
        public final long awaitingCount() {
            return stock.awaitingCount() + queued.getAsInt();
        }
    }

    @SuppressWarnings("this-escape") // The method reference is only kept.
    protected DataSourceWrapper(String name, AgroalDataSource stock) {
        this.stock = stock;
        this.pool = new JdbcPool(name, stock, this::newExecutorWrapper);
    }

    // These two make the build's subclasses.
    protected abstract QueryExecutorWrapper newExecutorWrapper(BaseConnection driver, QueryExecutor executor);

    protected abstract Metrics newMetrics(AgroalDataSourceMetrics metrics, IntSupplier queued);

    @Override
    public final Connection getConnection() throws SQLException {
        return pool.borrow(stock::getConnection);
    }

    @Override
    public final Connection getConnection(String user, String password) throws SQLException {
        return pool.borrow(() -> stock.getConnection(user, password));
    }

    @Override
    public final Connection getReadOnlyConnection() throws SQLException {
        return pool.borrow(stock::getReadOnlyConnection);
    }

    @Override
    public final AgroalDataSourceMetrics getMetrics() {
        return newMetrics(stock.getMetrics(), pool.permits::waiters);
    }

    @Override
    public final void close() {
        pool.close();
        stock.close();
    }
}
