package dev.curfew.shop.orders;

import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.outbound.Call;
import dev.curfew.outbound.Downstream;
import dev.curfew.outbound.DownstreamSettings;
import dev.curfew.outbound.Downstreams;
import dev.curfew.outbound.Reply;
import dev.curfew.problem.Problem;
import dev.curfew.shop.ShopSettings;
import dev.curfew.shop.ShopSettings.Service;
import dev.curfew.shop.orders.Order.Status;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/** What orders asks of payments. An order's id is both its charge's reference and its key. */
@Singleton
final class Payments {
    private static final String NAME = "payments";
    private static final Map<String, Status> ENDS_AS =
            Map.of("captured", Status.PAID, "declined", Status.DECLINED, "voided", Status.ABANDONED);

    private final Downstream payments;

    private record NewCharge(UUID reference, String accountId, long amountCents) {}

    Payments(Downstreams downstreams, DownstreamSettings peers, ShopSettings shop) {
        var peer = Objects.requireNonNull(peers.byName().get(NAME));
        boolean needed = shop.services().contains(Service.ORDERS);
        payments = needed && !shop.services().contains(Service.PAYMENTS)
                ? downstreams.named(NAME)
                : downstreams.namedOrSelf(NAME);
        if (needed && peer.url().isPresent() && peer.tokenFile().isEmpty()) {
            throw new ConfigurationException(
                    "curfew.downstream.payments.token-file is required for a remote payments.");
        }
    }

    /** Only three answers are final. Any other leaves open whether an earlier attempt took the money. */
    Uni<Status> charge(Order order, String account) {
        Call call = Call.post("/charges")
                .body(new NewCharge(order.id(), account, order.totalCents()))
                .key(order.id().toString())
                .expecting(reply -> isAbout(order.id(), 201, reply)
                        || reply.is(402, "insufficient-funds")
                        || reply.is(410, "charge-voided"));
        return payments.send(call).map(reply -> switch (reply.status()) {
            case 201 -> Status.PAID;
            case 402 -> Status.DECLINED;
            default -> Status.ABANDONED;
        });
    }

    /** Makes the charge's state final without ever starting one. */
    Uni<Status> voidUnlessCharged(UUID order) {
        Call call = Call.put("/charges/{}/void", order)
                .expecting(reply -> isAbout(order, 200, reply) && ENDS_AS.containsKey(state(reply)));
        return payments.send(call).map(reply -> ENDS_AS.get(state(reply)));
    }

    Uni<Optional<JsonNode>> find(UUID order) {
        Call call = Call.get("/charges/{}", order)
                .expecting(reply -> isAbout(order, 200, reply) || reply.is(404, "not-found"));
        return payments.send(call)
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
