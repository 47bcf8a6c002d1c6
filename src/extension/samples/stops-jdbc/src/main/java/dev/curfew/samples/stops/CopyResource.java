package dev.curfew.samples.stops;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.io.StringReader;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.SQLException;
import org.jboss.resteasy.reactive.RestQuery;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.core.BaseConnection;

@Path("copy")
public class CopyResource {
    public enum Via {
        API,
        MANAGER
    }

    @GET
    @Path("in")
    public void in(@RestQuery Run run, @RestQuery Via via) throws Exception {
        run.follow(() -> {
            try (Connection connection = Db.valueOf("single").connect()) {
                CopyManager copy = manager(connection, via);
                run.pause();
                run.attempt(
                        "copy",
                        () -> copy.copyIn(
                                "COPY note (run, name) FROM STDIN", new StringReader(run.id() + "\tcopied\n")));
            }
        });
    }

    /** Answers with the statement's timeout. */
    @GET
    @Path("out")
    public String out(@RestQuery Run run, @RestQuery Via via) throws Exception {
        var text = new StringWriter();
        run.follow(() -> {
            try (Connection connection = Db.valueOf("single").connect()) {
                manager(connection, via).copyOut("COPY (SELECT timeout_ms() FROM held()) TO STDOUT", text);
            }
        });
        return text.toString().strip();
    }

    private static CopyManager manager(Connection connection, Via via) throws SQLException {
        return via == Via.API
                ? connection.unwrap(PGConnection.class).getCopyAPI()
                : new CopyManager(connection.unwrap(BaseConnection.class));
    }
}
