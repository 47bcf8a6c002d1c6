package dev.curfew.samples.load;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.Row;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import java.util.ArrayList;
import java.util.List;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** Work that waits for nothing, so that the CPU runs out first. */
@Path("/items")
public class ItemsResource {
    public record Item(int id, String name, String description, long priceCents) {}

    public record Price(long priceCents) {}

    @Inject
    Pool pool;

    @GET
    public Uni<List<Item>> page(@RestQuery int from) {
        return pool.preparedQuery(
                        "SELECT id, name, description, price_cents FROM items WHERE id >= $1 ORDER BY id LIMIT 20")
                .execute(Tuple.of(from))
                .map(rows -> {
                    List<Item> items = new ArrayList<>();
                    rows.forEach(row -> items.add(item(row)));
                    return items;
                });
    }

    @PUT
    @Path("{id}")
    public Uni<Item> reprice(@RestPath int id, Price price) {
        return pool.preparedQuery(
                        "UPDATE items SET price_cents = $2 WHERE id = $1 RETURNING id, name, description, price_cents")
                .execute(Tuple.of(id, price.priceCents()))
                .map(rows -> item(rows.iterator().next()));
    }

    private static Item item(Row row) {
        return new Item(row.getInteger(0), row.getString(1), row.getString(2), row.getLong(3));
    }
}
