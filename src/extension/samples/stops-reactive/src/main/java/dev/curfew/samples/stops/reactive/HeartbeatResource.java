package dev.curfew.samples.stops.reactive;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestQuery;

@Path("/heartbeat")
public class HeartbeatResource {
    @Inject
    Instance<Heartbeat> heartbeat;

    @Inject
    Pool pool;

    @Inject
    Waits waits;

    @GET
    public Uni<Void> firstUse(@RestQuery String id) {
        heartbeat.get().reportTo(id);
        return waits.on(pool, Waits.Kind.QUERY, id);
    }

    /** The next use creates the bean again. */
    @DELETE
    public void destroy() {
        heartbeat.destroy(heartbeat.get());
    }
}
