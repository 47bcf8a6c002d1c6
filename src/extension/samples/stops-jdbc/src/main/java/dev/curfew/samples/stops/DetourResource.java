package dev.curfew.samples.stops;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jboss.resteasy.reactive.RestQuery;

/** Reaches its connection again from what that has made. */
@Path("detour")
public class DetourResource {
    public enum Via {
        STATEMENT,
        ROWS
    }

    @GET
    @Path("close")
    public boolean close(@RestQuery Via via) throws SQLException {
        boolean closed = true;
        for (int use = 0; use < 3; use++) {
            Connection connection = Db.valueOf("spare").connect();
            back(connection, via).close();
            closed &= connection.isClosed();
        }
        return closed;
    }

    @GET
    @Path("slow")
    public void slow(@RestQuery Run run, @RestQuery Via via) throws Exception {
        run.follow(() -> {
            try (Connection connection = Db.usual().connect()) {
                Db.execute(back(connection, via), Db.SLOW);
            }
        });
    }

    private static Connection back(Connection connection, Via via) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT 1")) {
            return (via == Via.ROWS ? rows.getStatement() : statement).getConnection();
        }
    }
}
