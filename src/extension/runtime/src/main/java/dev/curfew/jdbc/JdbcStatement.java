package dev.curfew.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Internal: a statement as the application sees it. The build makes a subclass for each kind, whose {@code execute}
 * methods go through {@link #run}, and which passes every other method on.
 */
public abstract class JdbcStatement implements Statement {
    protected final Statement stock;
    private final JdbcConnection connection;
    private final String prepared;
    private @Nullable StringBuilder batch;

    /** The text is empty unless the statement is a prepared one. */
    protected JdbcStatement(JdbcConnection connection, Statement stock, String prepared) {
        this.connection = connection;
        this.stock = stock;
        this.prepared = prepared;
    }

    /** The text is empty unless the method takes one. */
    protected final @Nullable Object run(String given, JdbcLease.Step<Object> execute) throws SQLException {
        String sql = !prepared.isEmpty() ? prepared : batch == null ? given : given + batch;
        batch = null;
        return connection.lease.run(sql, execute);
    }

    @Override
    public final void addBatch(String sql) throws SQLException {
        stock.addBatch(sql);
        batch = (batch == null ? new StringBuilder() : batch).append(sql).append(';');
    }

    @Override
    public final Connection getConnection() {
        return connection;
    }
}
