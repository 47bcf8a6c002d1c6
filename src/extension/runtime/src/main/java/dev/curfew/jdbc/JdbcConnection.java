package dev.curfew.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;

/**
 * Internal: a connection as the application sees it. What commits goes through the lease. The build makes a subclass
 * that passes every other method on, and gives each statement a {@link JdbcStatement}.
 */
public abstract class JdbcConnection implements Connection {
    protected final Connection stock;
    final JdbcLease lease;

    protected JdbcConnection(JdbcLease lease, Connection stock) {
        this.lease = lease;
        this.stock = stock;
    }

    @Override
    public final void commit() throws SQLException {
        lease.commit(stock::commit);
    }

    @Override
    public final void setAutoCommit(boolean on) throws SQLException {
        if (on && lease.hasWorkToCommit()) {
            lease.commit(() -> stock.setAutoCommit(true));
        } else {
            stock.setAutoCommit(on);
        }
    }

    @Override
    public final void rollback() throws SQLException {
        stock.rollback();
        lease.rolledBack();
    }

    @Override
    public final void rollback(Savepoint savepoint) throws SQLException {
        stock.rollback(savepoint);
        lease.rolledBack();
    }

    @Override
    public final void close() throws SQLException {
        lease.close(stock);
    }
}
