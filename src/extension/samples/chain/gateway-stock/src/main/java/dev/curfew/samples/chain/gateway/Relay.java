package dev.curfew.samples.chain.gateway;

import io.quarkus.vertx.web.Route;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.ApplicationScoped;
import org.eclipse.microprofile.rest.client.inject.RestClient;

/** Reactive routes. */
@ApplicationScoped
public class Relay {
    @RestClient
    OrderResource.Orders orders;

    @Route(path = "/relay/uni")
    Uni<String> uni() {
        return orders.get("first");
    }

    @Route(path = "/relay/blocking", type = Route.HandlerType.BLOCKING)
    String blocking() {
        return uni().await().indefinitely();
    }

    @Route(path = "/relay/callback")
    void callback(RoutingContext routing) {
        orders.get("first").subscribe().with(routing::end, routing::fail);
    }

    @Route(path = "/partner/late", order = 1)
    void lookUp(RoutingContext routing) {
        routing.vertx().setTimer(1, timer -> routing.next());
    }

    @Route(path = "/partner/*")
    void mark(RoutingContext routing) {
        routing.response().putHeader("X-Marked", "true");
        routing.next();
    }
}
