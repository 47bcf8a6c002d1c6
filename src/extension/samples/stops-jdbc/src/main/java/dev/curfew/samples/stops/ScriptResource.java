package dev.curfew.samples.stops;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.jboss.resteasy.reactive.RestQuery;
import org.postgresql.PGConnection;
import org.postgresql.jdbc.AutoSave;

/** Does on one connection what the test says. */
@Path("script")
public class ScriptResource {
    /** Yields the result of the last step, which for one that fails is its SQLSTATE. What is left open is rolled back. */
    @GET
    public String run(@RestQuery Db db, @RestQuery List<String> step) throws SQLException {
        try (Connection connection = db.connect()) {
            String last = "";
            for (String next : step) {
                try {
                    last = take(connection, next);
                } catch (SQLException e) {
                    last = e.getSQLState();
                }
            }
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
            connection.unwrap(PGConnection.class).setAutosave(AutoSave.NEVER);
            return last;
        }
    }

    private static String take(Connection connection, String step) throws SQLException {
        switch (step) {
            case "manual" -> connection.setAutoCommit(false);
            case "read only" -> connection.setReadOnly(true);
            case "autosave" -> connection.unwrap(PGConnection.class).setAutosave(AutoSave.ALWAYS);
            case "commit" -> connection.commit();
            default -> {
                return Db.execute(connection, step);
            }
        }
        return "";
    }

    /** Yields how many rows the driver reports as written, by a long batch that fails in its second half. */
    @GET
    @Path("batch")
    public long batch(@RestQuery Db db, @RestQuery Run run) throws SQLException {
        try (Connection connection = db.connect();
                PreparedStatement insert = connection.prepareStatement("INSERT INTO note (run, name) VALUES (?, ?)")) {
            for (int row = 0; row < 1000; row++) {
                insert.setString(1, run.id());
                insert.setString(2, row == 600 ? null : "row");
                insert.addBatch();
            }
            return insert.executeBatch().length;
        } catch (BatchUpdateException e) {
            return Arrays.stream(e.getUpdateCounts())
                    .filter(count -> count != Statement.EXECUTE_FAILED)
                    .count();
        }
    }
}
