package dev.curfew.samples.load;

import io.quarkus.narayana.jta.QuarkusTransaction;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.sql.SQLException;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.jboss.resteasy.reactive.RestQuery;

/** Operations that hold a JDBC connection for {@code ms} milliseconds. */
@Path("/jdbc")
public class JdbcResource {
    @Inject
    Jdbc jdbc;

    @RestClient
    Next next;

    @GET
    @Path("first")
    public String first(@RestQuery int ms) throws SQLException {
        return sleep(ms);
    }

    @GET
    @Path("second")
    public String second(@RestQuery int ms) throws SQLException {
        return sleep(ms);
    }

    @GET
    @Path("third")
    public String third(@RestQuery int ms) throws SQLException {
        return sleep(ms);
    }

    @GET
    @Path("fourth")
    public String fourth(@RestQuery int ms) throws SQLException {
        return sleep(ms);
    }

    /** Runs the statement so many services further down. */
    @GET
    @Path("search")
    public String search(@RestQuery int hops, @RestQuery int ms) throws SQLException {
        return hops == 0 ? sleep(ms) : next.search("jdbc", hops - 1, ms).await().indefinitely();
    }

    @POST
    @Path("checkout")
    public String checkout(@RestQuery int id, @RestQuery int ms) {
        step(id, "begun", ms);
        next.checkout("jdbc", id, ms).await().indefinitely();
        return step(id, "finished", ms);
    }

    private String sleep(int ms) throws SQLException {
        return jdbc.run(Sql.SLEEP, ms / 1e3);
    }

    private String step(int id, String step, int ms) {
        return QuarkusTransaction.requiringNew().call(() -> jdbc.run(Sql.STEP, id, step, ms / 1e3));
    }
}
