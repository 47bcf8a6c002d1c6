package dev.curfew.samples.jdbc;

import io.agroal.api.AgroalDataSource;
import io.quarkus.agroal.DataSource;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** A datasource that takes no part in transactions. */
@Path("/loose")
public class LooseResource {
    @Inject
    @DataSource("loose")
    AgroalDataSource loose;

    @GET
    @Transactional
    public String timeoutsOfTwoConnections() throws SQLException {
        try (Connection first = loose.getConnection();
                Connection second = loose.getConnection()) {
            return String.join(" ", List.of(timeout(first), timeout(second)));
        }
    }

    private static String timeout(Connection connection) throws SQLException {
        try (Statement sql = connection.createStatement();
                ResultSet row = sql.executeQuery("SHOW statement_timeout")) {
            row.next();
            return row.getString(1);
        }
    }
}
