package dev.curfew.samples.stops.reactive;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestPath;

/** Lets the service stand in for its own partner, as a callee that has Curfew too. */
@Path("/partner/{id}")
public class PartnerResource {
    @Inject
    Pool pool;

    @Inject
    Waits waits;

    @Inject
    Journal journal;

    @GET
    public Uni<String> read(@RestPath String id) {
        return waits.on(pool, Waits.Kind.QUERY, id).replaceWith("value");
    }

    /** Drops a call before that has a connection, and goes on. */
    @GET
    @Path("dropped")
    public Uni<Void> afterDroppedCall(@RestPath String id) {
        waits.on(pool, Waits.Kind.CALL, id).subscribe().with(never -> {}).cancel();
        return journal.watch(id, "request", waits.timer(id));
    }
}
