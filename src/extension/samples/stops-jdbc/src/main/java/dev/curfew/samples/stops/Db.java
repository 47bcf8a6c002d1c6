package dev.curfew.samples.stops;

import io.agroal.api.AgroalDataSource;
import jakarta.enterprise.inject.spi.CDI;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Plain JDBC on one of the datasources. Each call takes a connection and gives it back. */
public record Db(DataSource source) {
    public static final String SLOW = "SELECT pg_sleep(90)";

    public static Db usual() {
        return new Db(CDI.current().select(AgroalDataSource.class).get());
    }

    public static Db valueOf(String name) {
        return new Db(CDI.current()
                .select(AgroalDataSource.class, new io.quarkus.agroal.DataSource.DataSourceLiteral(name))
                .get());
    }

    /** The first value of the result, if there is one. */
    public static String execute(Connection connection, String sql, String... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setString(i + 1, parameters[i]);
            }
            if (!statement.execute()) {
                return "";
            }
            try (ResultSet rows = statement.getResultSet()) {
                return rows.next() ? rows.getString(1) : "";
            }
        }
    }

    public String execute(String sql, String... parameters) throws SQLException {
        try (Connection connection = connect()) {
            return execute(connection, sql, parameters);
        }
    }

    public Connection connect() throws SQLException {
        return source.getConnection();
    }

    public void write(Run run, String name) throws SQLException {
        execute("INSERT INTO note (run, name) VALUES (?, ?)", run.id(), name);
    }

    /** Waits in the database for as long as the test holds it back. */
    public void writeWhenLet(Run run, String name) throws SQLException {
        execute("INSERT INTO note (run, name) SELECT ?, ? FROM held()", run.id(), name);
    }
}
