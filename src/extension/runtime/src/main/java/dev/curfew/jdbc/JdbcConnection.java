package dev.curfew.jdbc;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A connection and its statements as the application sees them. What sends or commits goes through the lease. */
final class JdbcConnection {
    private final JdbcLease lease;
    private final Connection stock;

    private JdbcConnection(JdbcLease lease, Connection stock) {
        this.lease = lease;
        this.stock = stock;
    }

    static Connection of(JdbcLease lease, Connection stock) {
        return Proxies.of(Connection.class, new JdbcConnection(lease, stock)::onConnection);
    }

    private @Nullable Object onConnection(Object proxy, Method method, Object @Nullable [] arguments)
            throws SQLException {
        String name = method.getName();
        if (name.equals("commit")
                || (name.equals("setAutoCommit")
                        && arguments != null
                        && arguments[0].equals(true)
                        && lease.hasWorkToCommit())) {
            return lease.commit(() -> Proxies.pass(stock, method, arguments));
        } else if (name.equals("close")) {
            lease.close(stock);
            return null;
        }
        Object result = Proxies.pass(stock, method, arguments);
        if (name.equals("rollback")) {
            lease.rolledBack();
        }
        return result instanceof Statement statement && !name.equals("unwrap")
                ? Proxies.of(method.getReturnType(), new OneStatement(proxy, statement, firstText(arguments))::on)
                : result;
    }

    private static String firstText(Object @Nullable [] arguments) {
        return arguments != null && arguments[0] instanceof String sql ? sql : "";
    }

    private final class OneStatement {
        private final Object connection;
        private final Statement statement;
        private final String prepared;
        private final StringBuilder batch = new StringBuilder(0);

        OneStatement(Object connection, Statement statement, String prepared) {
            this.connection = connection;
            this.statement = statement;
            this.prepared = prepared;
        }

        @Nullable
        Object on(Object proxy, Method method, Object @Nullable [] arguments) throws SQLException {
            String name = method.getName();
            if (name.startsWith("execute")) {
                String sql = prepared.isEmpty() ? firstText(arguments) + batch : prepared;
                batch.setLength(0);
                return lease.run(sql, () -> Proxies.pass(statement, method, arguments));
            } else if (name.equals("addBatch") && prepared.isEmpty()) {
                batch.append(firstText(arguments)).append(';');
            }
            return name.equals("getConnection") ? connection : Proxies.pass(statement, method, arguments);
        }
    }
}
