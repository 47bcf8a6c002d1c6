package dev.curfew.samples.keys.reactive;

import dev.curfew.idempotency.Idempotent;
import dev.curfew.samples.endings.Endings;
import dev.curfew.samples.endings.Endings.Order;
import dev.curfew.samples.endings.Payment;
import io.quarkus.hibernate.reactive.panache.common.WithTransaction;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import org.jboss.resteasy.reactive.ResponseStatus;
import org.jboss.resteasy.reactive.RestForm;
import org.jboss.resteasy.reactive.multipart.FileUpload;

@Path("/payments")
public class PaymentResource {
    @Inject
    Ledger ledger;

    @Inject
    Pool pool;

    @POST
    @Idempotent
    @WithTransaction
    public Uni<Response> pay(Order order, HttpServerResponse direct) {
        return ledger.pay(order)
                .onItemOrFailure()
                .transform((payment, caught) -> caught == null
                        ? Endings.end(order, payment, direct)
                        : Response.status(order.how.endsWith("ok") ? 200 : 409).build());
    }

    @POST
    @Path("entity")
    @Idempotent(required = false, anonymous = true)
    @WithTransaction
    @ResponseStatus(201)
    public Uni<Payment> entity(Order order) {
        return ledger.pay(order);
    }

    @POST
    @Path("unkeyed")
    @ResponseStatus(201)
    public Uni<Payment> unkeyed(Order order) {
        return ledger.pay(order);
    }

    @POST
    @Path("form")
    @Idempotent
    @WithTransaction
    public Uni<Payment> form(@RestForm String name, @RestForm FileUpload file) {
        var order = new Order();
        order.name = name;
        return ledger.pay(order);
    }

    @POST
    @Path("pool")
    @Idempotent
    @WithTransaction
    public Uni<Void> pool(Order order) {
        return unkeyedPool(order);
    }

    @POST
    @Path("unkeyed-pool")
    public Uni<Void> unkeyedPool(Order order) {
        return pool.preparedQuery("INSERT INTO payment (id, name, version) VALUES ($1, $2, 0)")
                .execute(Tuple.of(order.id, order.name))
                .replaceWithVoid();
    }
}
