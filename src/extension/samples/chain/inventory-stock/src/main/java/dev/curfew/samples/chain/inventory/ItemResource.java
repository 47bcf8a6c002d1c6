package dev.curfew.samples.chain.inventory;

import io.quarkus.hibernate.reactive.panache.common.WithSession;
import io.quarkus.hibernate.reactive.panache.common.WithTransaction;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.RowSet;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.time.Duration;
import java.util.List;

@Path("/items/{id}")
public class ItemResource {
    @Inject
    Pool pool;

    @GET
    @WithSession
    public Uni<Item> get(String id) {
        return Item.findById(id);
    }

    @POST
    @WithTransaction
    public Uni<Integer> take(String id) {
        return Item.update("taken = taken + 1 where id = ?1", id);
    }

    @GET
    @Path("plain")
    public Uni<Integer> count(String id) {
        return pool.preparedQuery("SELECT FROM item WHERE id = $1")
                .execute(Tuple.of(id))
                .map(RowSet::rowCount);
    }

    /** The client refuses both before it has sent them. */
    @POST
    @Path("mistakes")
    public Uni<Integer> afterMistakes(String id) {
        String touch = "UPDATE item SET taken = taken + 1 WHERE id = $1";
        return pool.withConnection(connection -> connection
                        .preparedQuery(touch)
                        .execute(Tuple.of(id))
                        .call(() -> connection
                                .preparedQuery(touch)
                                .executeBatch(List.of())
                                .onFailure()
                                .recoverWithNull())
                        .call(() -> connection
                                .preparedQuery(touch)
                                .execute(Tuple.of(1, 2))
                                .onFailure()
                                .recoverWithNull())
                        .onItem()
                        .delayIt()
                        .by(Duration.ofMillis(200))
                        .call(() -> connection.preparedQuery(touch).execute(Tuple.of(id))))
                .map(RowSet::rowCount);
    }

    @POST
    @Path("plain")
    public Uni<Integer> touch(String id) {
        return pool.preparedQuery("UPDATE item SET taken = taken + 1 WHERE id = $1")
                .execute(Tuple.of(id))
                .map(RowSet::rowCount);
    }
}
