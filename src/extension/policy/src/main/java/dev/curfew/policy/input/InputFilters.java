package dev.curfew.policy.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curfew.deadline.Scope;
import dev.curfew.internal.http.Gate;
import dev.curfew.internal.text.Headers;
import dev.curfew.problem.Problem;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.ws.rs.container.ResourceInfo;
import java.io.ByteArrayInputStream;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveContainerRequestContext;

/** Puts the checks into a request's way: those of its head before authentication, and the rest after routing. */
public class InputFilters {
    private static final CharSequence REQUEST_ID = HttpHeaders.createOptimized(Headers.REQUEST_ID);

    private final Gate gate;
    private final Bodies bodies;

    InputFilters(Gate gate, Bodies bodies) {
        this.gate = gate;
        this.bodies = bodies;
    }

    void install(@Observes Filters filters) {
        filters.register(this::checkHead, Gate.PRIORITY - 1);
    }

    private void checkHead(RoutingContext routing) {
        HttpServerRequest request = routing.request();
        routing.response().putHeader(REQUEST_ID, Scope.current().requestId());
        try {
            RequestCheck.target(request.uri());
            RequestCheck.headers(request.headers());
            bodies.checkDeclaredLength(request);
        } catch (Problem invalid) {
            gate.refuse(routing, invalid, null);
            return;
        }
        keepSemicolons(routing);
        routing.next();
    }

    /** Vert.x would end a query value at a semicolon. */
    private static void keepSemicolons(RoutingContext routing) {
        String uri = routing.request().uri();
        if (uri.indexOf(';') >= 0) {
            var query = routing.queryParams().clear();
            new QueryStringDecoder(uri, UTF_8, true, 1024, true).parameters().forEach(query::add);
        }
    }

    @ServerRequestFilter(nonBlocking = true, priority = 0)
    public void checkTheRest(
            ResteasyReactiveContainerRequestContext rest, ResourceInfo resource, HttpServerRequest request) {
        RequestCheck.parameters(request, rest, resource.getResourceMethod());
        if (Bodies.isOursToRead(request)) {
            rest.suspend();
            bodies.read(request)
                    .map(Buffer::getBytes)
                    .invoke(body -> RequestCheck.body(request, body))
                    .subscribe()
                    .with(
                            body -> {
                                rest.setEntityStream(new ByteArrayInputStream(body));
                                rest.resume();
                            },
                            rest::resume);
        }
    }
}
