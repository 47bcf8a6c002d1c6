package dev.curfew.samples.jdbc;

import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jboss.resteasy.reactive.RestQuery;

/** Plain JDBC, in autocommit and with transactions of its own. */
@Path("/jdbc")
public class JdbcResource {
    private static final String INSERT = "INSERT INTO note (name) SELECT ? FROM pg_sleep(?)";

    @Inject
    DataSource database;

    @Inject
    org.eclipse.microprofile.context.ManagedExecutor background;

    private static String run(Connection connection, String sql, Object... values) throws SQLException {
        try (var statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            return statement.execute() && statement.getResultSet().next()
                    ? statement.getResultSet().getString(1)
                    : "";
        }
    }

    String run(String sql, Object... values) throws SQLException {
        try (Connection connection = database.getConnection()) {
            return run(connection, sql, values);
        }
    }

    @GET
    @Path("sleep")
    public String sleep(@RestQuery double seconds) throws SQLException {
        return run("SELECT 1 FROM pg_sleep(?)", seconds);
    }

    @GET
    @Path("hog")
    public String hog() throws SQLException {
        return sleep(90);
    }

    @GET
    @Path("other-hog")
    public String otherHog() throws SQLException {
        return sleep(90);
    }

    @GET
    @Path("timeout")
    public String timeout() throws SQLException {
        return run("SHOW statement_timeout");
    }

    @POST
    @Path("insert")
    public void insert(@RestQuery String name, @RestQuery double seconds) throws SQLException {
        run(INSERT, name, seconds);
    }

    @POST
    @Path("transaction")
    public void transaction(@RestQuery String name, @RestQuery double seconds) throws SQLException {
        try (Connection connection = database.getConnection()) {
            connection.setAutoCommit(false);
            run(connection, INSERT, name, 0.0);
            run(connection, "SELECT pg_sleep(?)", seconds);
            connection.commit();
        }
    }

    @POST
    @Path("swallow")
    public void swallow(@RestQuery String name, @RestQuery double seconds) throws SQLException {
        try (Connection connection = database.getConnection()) {
            try {
                run(connection, "SELECT pg_sleep(?)", seconds);
            } catch (SQLException ignored) {
                // Goes on regardless.
            }
            run(connection, INSERT, name, 0.0);
        }
    }

    @POST
    @Path("pause")
    public void pause(@RestQuery String name, @RestQuery long millis) throws SQLException, InterruptedException {
        try (Connection connection = database.getConnection()) {
            connection.setAutoCommit(false);
            run(connection, INSERT, name, 0.0);
            Thread.sleep(millis);
            connection.setAutoCommit(true);
        }
    }

    @POST
    @Path("later")
    public void later(@RestQuery double seconds) {
        background.submit(() -> {
            Thread.sleep(200);
            return run("INSERT INTO note (name) SELECT current_setting('statement_timeout') FROM pg_sleep(?)", seconds);
        });
    }
}
