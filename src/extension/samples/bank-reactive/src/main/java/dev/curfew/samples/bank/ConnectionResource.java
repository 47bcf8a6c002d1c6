package dev.curfew.samples.bank;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

/** Sets no tenant, and so sees whatever the connection's last user left on it. */
@Path("/connection")
public class ConnectionResource {
    @Inject
    Pool pool;

    @GET
    public Uni<ConnectionState> state() {
        return pool.query("SELECT search_path, advisory_locks FROM public.connection_state")
                .execute()
                .map(rows -> rows.iterator().next())
                .map(row -> new ConnectionState(row.getString(0), row.getLong(1)));
    }

    /** A second operation, for a pool that does not give all its connections to one. */
    @GET
    @Path("last")
    public Uni<ConnectionState> sameState() {
        return state();
    }
}
