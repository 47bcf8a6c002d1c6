package dev.curfew.samples.stops.reactive;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.server.Cancellable;

/** Waits, and then writes. */
@Path("/plain/{wait}")
public class PlainResource {
    @Inject
    Pool pool;

    @Inject
    Waits waits;

    @Inject
    Journal journal;

    @GET
    public Uni<String> read(@RestPath Waits.Kind wait, @RestQuery String id) {
        return journal.watch(id, "request", waits.on(pool, wait, id).replaceWith("value"));
    }

    @GET
    @Path("uncancellable")
    @Cancellable(false)
    public Uni<String> readToTheEnd(@RestPath Waits.Kind wait, @RestQuery String id) {
        return read(wait, id);
    }

    @POST
    public Uni<String> write(@RestPath Waits.Kind wait, @RestQuery String id) {
        return read(wait, id);
    }
}
