package dev.curfew.shop.orders;

import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.outbound.Call;
import dev.curfew.outbound.Downstream;
import dev.curfew.outbound.Downstreams;
import dev.curfew.outbound.Reply;
import dev.curfew.policy.identity.ProcessToken;
import dev.curfew.problem.Problem;
import dev.curfew.shop.ShopSettings;
import dev.curfew.shop.ShopSettings.Service;
import dev.curfew.shop.orders.Order.Status;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.vertx.http.HttpServer;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.eclipse.microprofile.config.Config;

/** What orders asks of payments. An order's id is both its charge's reference and its key. */
@Singleton
final class Payments {
    private static final String NAME = "payments";
    private static final Map<String, Status> ENDS_AS =
            Map.of("captured", Status.PAID, "declined", Status.DECLINED, "voided", Status.ABANDONED);

    private final Downstream payments;
    private final boolean remote;

    private record NewCharge(UUID reference, String accountId, long amountCents) {}

    /** With no URL, and payments served here too, this process calls itself. */
    Payments(Downstreams downstreams, ShopSettings shop, Config config, HttpServer server) {
        boolean needed = shop.services().contains(Service.ORDERS);
        remote = config.getOptionalValue("curfew.downstream.payments.url", String.class)
                .isPresent();
        payments = needed && !shop.services().contains(Service.PAYMENTS)
                ? downstreams.named(NAME)
                : downstreams.named(NAME, () -> ownUrl(config, server));
        if (needed
                && remote
                && config.getOptionalValue("curfew.downstream.payments.token-file", String.class)
                        .isEmpty()) {
            throw new ConfigurationException(
                    "curfew.downstream.payments.token-file is required for a remote payments.");
        }
    }

    private static String ownUrl(Config config, HttpServer server) {
        String host =
                config.getValue("quarkus.http.host", String.class).replaceFirst("^(0\\.0\\.0\\.0|::)$", "127.0.0.1");
        // After a live reload the server does not know its port.
        int port = server.getPort() > 0 ? server.getPort() : config.getValue("quarkus.http.port", Integer.class);
        return "http://" + (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
    }

    private Uni<Reply> send(Call call) {
        return payments.send(remote ? call : call.header("Authorization", "Bearer " + ProcessToken.VALUE));
    }

    /** Only three answers are final. Any other leaves open whether an earlier attempt took the money. */
    Uni<Status> charge(Order order, String account) {
        Call call = Call.post("/charges")
                .body(new NewCharge(order.id(), account, order.totalCents()))
                .key(order.id().toString())
                .expecting(reply -> isAbout(order.id(), 201, reply)
                        || reply.is(402, "insufficient-funds")
                        || reply.is(410, "charge-voided"));
        return send(call).map(reply -> switch (reply.status()) {
            case 201 -> Status.PAID;
            case 402 -> Status.DECLINED;
            default -> Status.ABANDONED;
        });
    }

    /** Makes the charge's state final without ever starting one. */
    Uni<Status> voidUnlessCharged(UUID order) {
        Call call = Call.put("/charges/{}/void", order)
                .expecting(reply -> isAbout(order, 200, reply) && ENDS_AS.containsKey(state(reply)));
        return send(call).map(reply -> ENDS_AS.get(state(reply)));
    }

    Uni<Optional<JsonNode>> find(UUID order) {
        Call call = Call.get("/charges/{}", order)
                .expecting(reply -> isAbout(order, 200, reply) || reply.is(404, "not-found"));
        return send(call)
                .map(reply -> reply.status() == 200 ? Optional.of(reply.as(JsonNode.class)) : Optional.empty());
    }

    boolean isAvailable() {
        return payments.isAvailable();
    }

    /** New orders are refused while the breaker is open, so something else must find out that payments is back. */
    Uni<?> probeIfUnavailable() {
        return isAvailable()
                ? Uni.createFrom().voidItem()
                : find(new UUID(0, 0)).onFailure(Problem.class).recoverWithNull();
    }

    /** An answer that was meant for another call must never settle this one. */
    private static boolean isAbout(UUID order, int status, Reply reply) {
        return reply.status() == status
                && reply.as(JsonNode.class).path("reference").asText().equals(order.toString());
    }

    private static String state(Reply reply) {
        return reply.as(JsonNode.class).path("status").asText();
    }
}
