package dev.curfew.postgres;

import io.quarkus.runtime.configuration.ConfigurationException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.postgresql.PGConnection;

/** Finds a pooler that moves clients between backends, where one request's timeout would land on another's work. */
final class PoolerCheck {
    private PoolerCheck() {}

    static void refuseTransactionMode(DataSource jdbc) throws SQLException {
        try (Connection first = jdbc.getConnection()) {
            int own = backend(first);
            if (own == first.unwrap(PGConnection.class).getBackendPID()) {
                return; // A pooler greets with a process id of its own making.
            }
            try (Connection second = jdbc.getConnection()) {
                second.setAutoCommit(false);
                for (int round = 0; round < 20; round++) {
                    // Whichever free backend the pooler prefers, the second gets the first's or the first gets another.
                    if (backend(second) == own || backend(first) != own) {
                        throw new ConfigurationException("quarkus.datasource.reactive.url leads to a pooler in"
                                + " transaction mode, where one request's statement_timeout and cancel could hit"
                                + " another's statement. Use session mode, or connect to PostgreSQL directly.");
                    }
                    second.rollback();
                }
            }
        }
    }

    private static int backend(Connection connection) throws SQLException {
        connection.unwrap(PGConnection.class).setPrepareThreshold(0);
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT pg_backend_pid()")) {
            row.next();
            return row.getInt(1);
        }
    }
}
