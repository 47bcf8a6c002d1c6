package dev.curfew.samples.load;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.jboss.resteasy.reactive.RestQuery;

/** Operations that hold a connection of the reactive pool for {@code ms} milliseconds. */
@Path("/reactive")
public class ReactiveResource {
    @Inject
    Pool pool;

    @RestClient
    Next next;

    @GET
    @Path("first")
    public Uni<String> first(@RestQuery int ms) {
        return sleep(ms);
    }

    @GET
    @Path("second")
    public Uni<String> second(@RestQuery int ms) {
        return sleep(ms);
    }

    @GET
    @Path("third")
    public Uni<String> third(@RestQuery int ms) {
        return sleep(ms);
    }

    @GET
    @Path("fourth")
    public Uni<String> fourth(@RestQuery int ms) {
        return sleep(ms);
    }

    /** Runs the statement so many services further down. */
    @GET
    @Path("search")
    public Uni<String> search(@RestQuery int hops, @RestQuery int ms) {
        return hops == 0 ? sleep(ms) : next.search("reactive", hops - 1, ms);
    }

    @POST
    @Path("checkout")
    public Uni<String> checkout(@RestQuery int id, @RestQuery int ms) {
        return step(id, "begun", ms)
                .chain(() -> next.checkout("reactive", id, ms))
                .chain(() -> step(id, "finished", ms));
    }

    private Uni<String> sleep(int ms) {
        return pool.preparedQuery(Sql.SLEEP).execute(Tuple.of(ms / 1e3)).replaceWith("done");
    }

    private Uni<String> step(int id, String step, int ms) {
        return pool.withTransaction(
                        connection -> connection.preparedQuery(Sql.STEP).execute(Tuple.of(id, step, ms / 1e3)))
                .replaceWith("done");
    }
}
