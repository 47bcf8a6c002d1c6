package dev.curfew.jdbc;

import static java.util.Objects.requireNonNull;

import io.agroal.api.AgroalDataSource;
import java.sql.Connection;
import java.sql.SQLException;

/** Internal: a datasource as the application sees it. The build makes a subclass that passes every other method on. */
public abstract class JdbcSource implements AgroalDataSource {
    protected final AgroalDataSource stock;
    private final transient JdbcPool pool;

    protected JdbcSource(String name, AgroalDataSource stock) {
        this.stock = stock;
        this.pool = new JdbcPool(name, stock);
    }

    /** Makes the build's subclass of {@link JdbcConnection}. */
    protected abstract Connection front(JdbcLease lease, Connection connection);

    @Override
    public final Connection getConnection() throws SQLException {
        return borrow(stock::getConnection);
    }

    @Override
    public final Connection getConnection(String user, String password) throws SQLException {
        return borrow(() -> stock.getConnection(user, password));
    }

    @Override
    public final Connection getReadOnlyConnection() throws SQLException {
        return borrow(stock::getReadOnlyConnection);
    }

    private Connection borrow(JdbcLease.Step<Connection> fromAgroal) throws SQLException {
        JdbcLease lease = pool.lease();
        return lease == null
                ? pool.leaveAlone(requireNonNull(fromAgroal.run()))
                : front(lease, lease.acquire(fromAgroal));
    }

    @Override
    public final void close() {
        pool.cancellers.shutdown();
        stock.close();
    }
}
