package dev.curfew.inbound;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ResourceInfo;
import java.io.ByteArrayInputStream;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveContainerRequestContext;

/** What happens just before and just after every JAX-RS method. */
class ResourceFilters {
    private final Endpoints endpoints;
    private final Bodies bodies;

    ResourceFilters(Endpoints endpoints, Bodies bodies) {
        this.endpoints = endpoints;
        this.bodies = bodies;
    }

    /** Narrows the budget to the operation's limit, and reads the body within it. */
    @ServerRequestFilter(nonBlocking = true, priority = 0)
    void enter(ResteasyReactiveContainerRequestContext rest, ResourceInfo resource, HttpServerRequest request) {
        Exchange exchange = Exchange.ofThisRequest();
        if (exchange == null) {
            return;
        }
        Endpoint endpoint = endpoints.of(resource.getResourceMethod());
        if (!endpoint.isOn()) {
            throw Errors.NOT_FOUND;
        }
        exchange.routeTo(endpoint);
        RequestCheck.parameters(request, rest, resource.getResourceMethod());
        if (Bodies.isAnnounced(request)) {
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

    /** For a blocking method this runs on its worker thread, which the request may have waited for. */
    @ServerRequestFilter
    void skipIfOver() {
        Exchange exchange = Exchange.ofThisRequest();
        if (exchange != null) {
            exchange.check();
        }
    }

    @ServerResponseFilter
    void leave(ContainerResponseContext response, ResteasyReactiveContainerRequestContext rest) {
        Exchange exchange = Exchange.ofThisRequest();
        if (exchange != null && !exchange.claim()) {
            response.setEntity(null);
            rest.suspend();
            exchange.afterRefusal(rest::resume);
        }
    }
}
