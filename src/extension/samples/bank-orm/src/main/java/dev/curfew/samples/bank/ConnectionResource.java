package dev.curfew.samples.bank;

import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Sets no tenant, and so sees whatever the connection's last user left on it. */
@Path("/connection")
public class ConnectionResource {
    @Inject
    DataSource source;

    @GET
    public ConnectionState state() throws SQLException {
        try (Connection connection = source.getConnection();
                var select =
                        connection.prepareStatement("SELECT search_path, advisory_locks FROM public.connection_state");
                ResultSet row = select.executeQuery()) {
            row.next();
            return new ConnectionState(row.getString(1), row.getLong(2));
        }
    }

    /** A second operation, for a pool that does not give all its connections to one. */
    @GET
    @Path("last")
    public ConnectionState sameState() throws SQLException {
        return state();
    }
}
