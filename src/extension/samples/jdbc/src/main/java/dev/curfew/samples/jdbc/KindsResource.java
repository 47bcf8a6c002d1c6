package dev.curfew.samples.jdbc;

import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.jboss.resteasy.reactive.RestQuery;

/** Each kind of statement, and each kind of result. All answer with the number of rows. */
@Path("/kinds")
public class KindsResource {
    @Inject
    DataSource database;

    @GET
    @Path("{kind}")
    public long run(String kind, @RestQuery int seconds) throws SQLException {
        String insert = "INSERT INTO note (name) SELECT 'kind' FROM pg_sleep(" + seconds + ")";
        try (Connection connection = database.getConnection();
                Statement plain = connection.createStatement();
                PreparedStatement prepared = plain.getConnection().prepareStatement(insert);
                CallableStatement call = connection.prepareCall(insert)) {
            return switch (kind) {
                case "plain" -> plain.executeUpdate(insert, Statement.NO_GENERATED_KEYS);
                case "plain-batch" -> {
                    plain.addBatch(insert);
                    yield plain.executeLargeBatch()[0];
                }
                case "prepared" -> prepared.executeLargeUpdate();
                case "prepared-batch" -> {
                    prepared.addBatch();
                    yield prepared.executeBatch()[0];
                }
                default -> call.execute() ? -1 : call.getUpdateCount();
            };
        }
    }
}
