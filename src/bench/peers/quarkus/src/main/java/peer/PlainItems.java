package peer;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestPath;

/** A read as most services have it: one statement, and no timeout of its own. */
@Path("/plain/items")
public class PlainItems {
    private final Pool pool;

    PlainItems(Pool pool) {
        this.pool = pool;
    }

    @GET
    @Path("/{id}")
    public Uni<Items.Item> get(@RestPath String id) {
        return pool.preparedQuery(Items.SELECT_ITEM).execute(Tuple.of(id)).map(rows -> Items.Item.of(rows.iterator().next()));
    }
}
