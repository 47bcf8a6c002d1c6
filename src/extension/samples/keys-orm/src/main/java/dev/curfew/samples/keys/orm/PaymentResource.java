package dev.curfew.samples.keys.orm;

import dev.curfew.idempotency.Idempotent;
import dev.curfew.outbound.Call;
import dev.curfew.outbound.Downstreams;
import dev.curfew.samples.endings.Endings;
import dev.curfew.samples.endings.Endings.Order;
import dev.curfew.samples.endings.Payment;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.vertx.core.http.HttpServerResponse;
import jakarta.inject.Inject;
import jakarta.persistence.PersistenceException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.jboss.resteasy.reactive.ResponseStatus;
import org.jboss.resteasy.reactive.RestForm;
import org.jboss.resteasy.reactive.multipart.FileUpload;

@Path("/payments")
public class PaymentResource {
    @Inject
    Ledger ledger;

    @Inject
    DataSource source;

    @Inject
    Downstreams downstreams;

    @RestClient
    Peer peer;

    @POST
    @Idempotent
    public Response pay(Order order, HttpServerResponse direct) {
        try {
            return Endings.end(order, ledger.pay(order), direct);
        } catch (IllegalArgumentException | PersistenceException caught) {
            return Response.status(order.how.endsWith("ok") ? 200 : 409).build();
        }
    }

    @POST
    @Path("entity")
    @Idempotent(required = false, anonymous = true)
    @ResponseStatus(201)
    public Payment entity(Order order) {
        return ledger.pay(order);
    }

    @POST
    @Path("unkeyed")
    @ResponseStatus(201)
    public Payment unkeyed(Order order) {
        return ledger.pay(order);
    }

    @POST
    @Path("primitive")
    @Idempotent
    public int primitive(Order order) {
        return ledger.pay(order).id.hashCode();
    }

    @POST
    @Path("form")
    @Idempotent
    public Payment form(@RestForm String name, @RestForm FileUpload file) {
        return ledger.write(name);
    }

    @POST
    @Path("own-commit")
    @Idempotent
    public void ownCommit(Order order) {
        ledger.pay(order);
        QuarkusTransaction.commit();
    }

    @POST
    @Path("jdbc")
    @Idempotent
    public Response jdbc(Order order, HttpServerResponse direct) throws SQLException {
        try (Connection connection = source.getConnection();
                PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO payment (id, name) VALUES (gen_random_uuid(), ?)")) {
            insert.setString(1, order.name);
            insert.executeUpdate();
            if (order.how.equals("other-schema")) {
                connection.setSchema("information_schema");
                order.how = "ok";
            }
        }
        return Endings.end(order, Map.of("receipt", UUID.randomUUID()), direct);
    }

    @POST
    @Path("downstream")
    @Idempotent
    public Response downstream(Order order) {
        Call charge = Call.post("/charges").body(Map.of("id", ledger.first(order)));
        return Response.status(downstreams
                        .named("own")
                        .send(charge)
                        .await()
                        .indefinitely()
                        .as(Integer.class))
                .build();
    }

    /** A step, a call, and a write that commits with the answer. */
    @POST
    @Path("steps")
    @Idempotent
    public Response steps(Order order, HttpServerResponse direct) {
        UUID first = switch (order.how) {
            case "inside" -> ledger.firstInside(order);
            case "unreadable" ->
                ledger.unreadable(order).map(thread -> order.id).orElseThrow();
            default -> ledger.first(order);
        };
        String told = order.how.equals("quiet") ? "" : peer.send("charges", Map.of("id", first.toString()));
        switch (order.how) {
            case "same-call" -> peer.send("charges", Map.of("id", first.toString()));
            case "other-body" -> peer.send("charges", Map.of("id", "other"));
            case "two-steps" ->
                peer.send("charges", Map.of("id", ledger.second(order).toString()));
            default -> {}
        }
        ledger.write(order.name + "-done");
        order.how = told.isEmpty() ? "ok" : told;
        return Endings.end(order, Map.of("first", first), direct);
    }
}
