package dev.curfew.shop.orders;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.deadline.Criticality;
import dev.curfew.deadline.Deadline;
import dev.curfew.deadline.Scope;
import dev.curfew.idempotency.Answer;
import dev.curfew.idempotency.Key;
import dev.curfew.postgres.Database;
import dev.curfew.postgres.Lookup;
import dev.curfew.problem.Problem;
import dev.curfew.shop.Services;
import io.quarkus.resteasy.reactive.server.EndpointDisabled;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.eclipse.microprofile.faulttolerance.Fallback;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponseSchema;
import org.hibernate.validator.constraints.CodePointLength;
import org.jspecify.annotations.Nullable;

/** Placing orders and reading one's own. */
@Path("/orders")
@EndpointDisabled(name = Services.ORDERS, stringValue = "false")
public class OrderResource {
    private static final String OWN = "SELECT " + Order.COLUMNS + " FROM orders WHERE owner = $1";
    private static final String FIND = OWN + " AND id = $2";
    private static final String LIST =
            OWN + " AND (created_at, id) < ($2, $3) ORDER BY created_at DESC, id DESC LIMIT $4";
    private static final Pattern ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    /** Microseconds since 1970, and an id. */
    private static final Pattern POSITION = Pattern.compile("(\\d{1,17}) (" + ID + ")");

    private static final String TOP = "9".repeat(17) + " " + new UUID(0, 0);

    private final Database db;
    private final Lookup<Order> orders;
    private final Checkout checkout;
    private final Payments payments;

    record NewOrder(
            @NotNull @CodePointLength(min = 1, max = 255) String itemId,
            @NotNull @Min(1) @Max(10_000) Integer qty) {}

    record Orders(List<Order> orders, @Nullable String next) {}

    record Expanded(
            @JsonUnwrapped Order order,
            @Schema(implementation = Object.class) @Nullable JsonNode payment,
            @JsonInclude(Include.NON_EMPTY) List<String> degraded) {}

    OrderResource(Database db, Checkout checkout, Payments payments) {
        this.db = db;
        this.orders = db.lookup(FIND, Order::from);
        this.checkout = checkout;
        this.payments = payments;
    }

    @POST
    @Deadline(criticality = Criticality.CRITICAL)
    @Operation(operationId = "create-order", summary = "Reserve the stock and charge the caller's account")
    @APIResponseSchema(responseCode = "201", value = Order.class)
    @APIResponse(responseCode = "402", description = "`insufficient-funds`")
    @APIResponse(responseCode = "410", description = "`order-abandoned`")
    @APIResponse(responseCode = "422", description = "`unknown-item`, `out-of-stock`")
    public Uni<Answer> create(@HeaderParam(Key.HEADER) String key, @NotNull @Valid NewOrder body) {
        return checkout.place(Key.of(key, body), Scope.current().caller(), body.itemId(), body.qty());
    }

    @GET
    @Path("{id}")
    @Operation(operationId = "get-order", summary = "One order; expand=payment adds its charge if payments answers")
    @APIResponseSchema(Expanded.class)
    public Uni<Object> get(String id, @QueryParam("expand") @Nullable String expand) {
        if (expand != null && !expand.strip().equalsIgnoreCase("payment")) {
            throw Problem.invalid("expand can only be \"payment\".");
        }
        if (!ID.matcher(id).matches()) {
            throw Problem.notFound("There is no such order.");
        }
        return orders.one(Scope.current().caller(), UUID.fromString(id))
                .chain(order -> expand == null ? Uni.createFrom().item(order) : withPayment(order));
    }

    @Fallback(fallbackMethod = "withoutPayment", applyOn = Problem.class)
    Uni<Expanded> withPayment(Order order) {
        return payments.find(order.id()).map(payment -> new Expanded(order, payment.orElse(null), List.of()));
    }

    Uni<Expanded> withoutPayment(Order order) {
        return Uni.createFrom().item(new Expanded(order, null, List.of("payment")));
    }

    @GET
    @Operation(operationId = "list-orders", summary = "The caller's orders, newest first")
    public Uni<Orders> list(
            @QueryParam("limit") @Nullable String limit, @QueryParam("cursor") @Nullable String cursor) {
        Page page = Page.of("orders", limit, cursor);
        var after = POSITION.matcher(cursor == null ? TOP : page.after());
        if (!after.matches()) {
            throw Page.BAD_CURSOR;
        }
        Instant time = Instant.EPOCH.plus(Long.parseLong(after.group(1)), ChronoUnit.MICROS);
        Tuple arguments = Tuple.of(
                Scope.current().caller(),
                time.atOffset(ZoneOffset.UTC),
                UUID.fromString(after.group(2)),
                page.rowsToFetch());
        return db.list(LIST, arguments, Order::from)
                .map(found -> new Orders(page.shown(found), page.next(found, OrderResource::position)));
    }

    private static String position(Order order) {
        return ChronoUnit.MICROS.between(Instant.EPOCH, order.createdAt()) + " " + order.id();
    }
}
