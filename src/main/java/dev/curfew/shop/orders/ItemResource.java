package dev.curfew.shop.orders;

import dev.curfew.deadline.Criticality;
import dev.curfew.deadline.Deadline;
import dev.curfew.postgres.Database;
import dev.curfew.postgres.Lookup;
import dev.curfew.problem.Problem;
import dev.curfew.shop.Services;
import io.quarkus.resteasy.reactive.server.EndpointDisabled;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import jakarta.annotation.security.RolesAllowed;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.hibernate.validator.constraints.CodePointLength;
import org.jboss.resteasy.reactive.RestResponse;
import org.jboss.resteasy.reactive.RestResponse.Status;
import org.jspecify.annotations.Nullable;

/** The catalogue. */
@Path("/items")
@EndpointDisabled(name = Services.ORDERS, stringValue = "false")
public class ItemResource {
    private static final String COLUMNS = "id, name, description, price_cents, stock";
    private static final String FIND = "SELECT " + COLUMNS + " FROM items WHERE id = $1";
    private static final String BROWSE = "SELECT " + COLUMNS + " FROM items WHERE id > $1 ORDER BY id LIMIT $2";
    private static final String SEARCH = "SELECT " + COLUMNS + " FROM search_items($3, $1, $2)";
    /** Only a row that was inserted, and not updated, has no xmax. */
    private static final String PUT = """
            INSERT INTO items AS item (%1$s) VALUES ($1, $2, coalesce($3, ''), $4, coalesce($5::bigint, 0))
            ON CONFLICT (id) DO UPDATE SET name = excluded.name, description = excluded.description,
                price_cents = excluded.price_cents, stock = coalesce($5, item.stock)
            RETURNING %1$s, xmax = 0 AS created""".formatted(COLUMNS);

    private final Database db;
    private final Lookup<Item> items;

    record Item(String id, String name, String description, long priceCents, long stock) {
        static Item from(Row row) {
            return new Item(row.getString(0), row.getString(1), row.getString(2), row.getLong(3), row.getLong(4));
        }
    }

    record NewItem(
            @Nullable String id,
            @NotBlank @CodePointLength(max = 255) String name,
            @CodePointLength(max = 4000) @Nullable String description,
            @NotNull @Min(1) @Max(100_000_000_000L) Long priceCents,
            @Min(0) @Max(1_000_000_000) @Nullable Long stock) {}

    record Items(List<Item> items, @Nullable String next) {}

    ItemResource(Database db) {
        this.db = db;
        this.items = db.lookup(FIND, Item::from);
    }

    @GET
    @Path("{id}")
    @Operation(operationId = "get-item", summary = "One item")
    public Uni<Item> get(String id) {
        return items.one(id);
    }

    @GET
    @Deadline(criticality = Criticality.SHEDDABLE)
    @Operation(operationId = "search-items", summary = "Items whose name or description contains q, in any letter case")
    public Uni<Items> search(
            @QueryParam("q") @CodePointLength(max = 255) @Nullable String q,
            @QueryParam("limit") @Nullable String limit,
            @QueryParam("cursor") @Nullable String cursor) {
        Page page = Page.of("items", limit, cursor);
        Tuple arguments = Tuple.of(page.after(), page.rowsToFetch());
        if (q != null) {
            arguments.addString("%" + q.replaceAll("[\\\\%_]", "\\\\$0") + "%");
        }
        return db.list(q == null ? BROWSE : SEARCH, arguments, Item::from).map(found -> {
            Page fitting = page.within(
                    found, item -> item.name().length() + item.description().length());
            return new Items(fitting.shown(found), fitting.next(found, Item::id));
        });
    }

    @PUT
    @Path("{id}")
    @RolesAllowed("admin")
    @Operation(operationId = "put-item", summary = "Create (201) or replace (200) an item; stock stays if left out")
    public Uni<RestResponse<Item>> put(String id, @NotNull @Valid NewItem body) {
        if (body.id() != null && !body.id().equals(id)) {
            throw Problem.invalid("id must be the same in the body as in the path.");
        }
        return db.one(
                PUT,
                Tuple.of(id, body.name(), body.description(), body.priceCents(), body.stock()),
                row -> RestResponse.status(row.getBoolean("created") ? Status.CREATED : Status.OK, Item.from(row)));
    }
}
