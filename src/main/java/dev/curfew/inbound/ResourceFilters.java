package dev.curfew.inbound;

import dev.curfew.problem.Problem;
import dev.curfew.problem.Text;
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
        if (request.uri().length() > Text.MAX_ID_LENGTH) {
            rest.getUriInfo().getPathParameters().forEach((name, values) -> {
                if (!values.stream().allMatch(Text::fitsId)) {
                    throw Problem.invalid(name + " must have at most 255 characters.");
                }
            });
        }
        if (Bodies.isAnnounced(request)) {
            rest.suspend();
            bodies.read(request)
                    .subscribe()
                    .with(
                            body -> {
                                rest.setEntityStream(new ByteArrayInputStream(body.getBytes()));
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
    void leave(ContainerResponseContext response) {
        Exchange exchange = Exchange.ofThisRequest();
        if (exchange != null && !exchange.claim()) {
            response.setEntity(null);
        }
    }
}
