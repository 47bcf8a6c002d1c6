package dev.curfew.inbound;

import dev.curfew.deadline.Budget;
import dev.curfew.deadline.DeadlineSettings;
import dev.curfew.deadline.FailureLog;
import dev.curfew.deadline.Stage;
import dev.curfew.deadline.Tracing;
import dev.curfew.problem.Problem;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.quarkus.runtime.LaunchMode;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.nio.charset.StandardCharsets;

/** The first thing that a request meets. It refuses a spent budget, and gives every other request its scope. */
@Singleton
final class Gate {
    /** Ahead of authentication, but behind dev mode's recompiling. */
    private static final int ORDER = -1000;

    private static final Problem SPENT = new Budget(0, true).exceeded(Stage.ARRIVAL);

    private final Endpoints endpoints;
    private final Bodies bodies;
    private final Tracing tracing;
    private final FailureLog log;
    private final long marginMs;

    Gate(Endpoints endpoints, Bodies bodies, Tracing tracing, FailureLog log, DeadlineSettings settings) {
        this.endpoints = endpoints;
        this.bodies = bodies;
        this.tracing = tracing;
        this.log = log;
        this.marginMs = settings.safetyMargin().toMillis();
    }

    void install(@Observes Router router) {
        router.route().order(ORDER).handler(this::admit).failureHandler(this::fail);
    }

    /** A failure outside JAX-RS: of authentication, or of a request that the router itself finds malformed. */
    private void fail(RoutingContext routing) {
        Exchange known = Exchange.ofThisRequest();
        Errors.refuse(known != null ? known : exchange(routing, Budget.NO_OFFER), routing);
    }

    private Exchange exchange(RoutingContext routing, long offerMs) {
        return new Exchange(
                routing,
                endpoints.unrouted,
                offerMs,
                tracing.ofRequest(routing.request().headers()),
                log);
    }

    private void admit(RoutingContext routing) {
        HttpServerRequest request = routing.request();
        if (LaunchMode.current().isDev() && request.uri().startsWith("/q/")) {
            routing.next(); // The Dev UI keeps connections open.
            return;
        }

        long offerMs = Budget.NO_OFFER;
        Problem refusal = null;
        try {
            offerMs = Budget.offer(TimeoutHeader.earliest(request.headers()), marginMs);
            refusal = offerMs == 0 ? SPENT : null;
            if (refusal == null) {
                RequestCheck.target(request.uri());
                RequestCheck.headers(request.headers());
                bodies.checkDeclaredLength(request);
            }
        } catch (Problem invalid) {
            refusal = invalid;
        }
        Exchange exchange = exchange(routing, offerMs);
        if (refusal != null) {
            exchange.refuse(refusal, null);
            return;
        }
        keepSemicolons(routing);
        exchange.begin();
    }

    /** Vert.x would end a query value at a semicolon. */
    private static void keepSemicolons(RoutingContext routing) {
        String uri = routing.request().uri();
        if (uri.indexOf(';') >= 0) {
            var query = routing.queryParams().clear();
            new QueryStringDecoder(uri, StandardCharsets.UTF_8, true, 1024, true)
                    .parameters()
                    .forEach(query::add);
        }
    }
}
