package dev.curfew.samples.stops.reactive;

import io.smallrye.faulttolerance.api.CircuitBreakerMaintenance;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.faulttolerance.exceptions.CircuitBreakerOpenException;
import org.jboss.resteasy.reactive.RestMulti;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** Answers "open" when a breaker refuses the call. */
@Path("/guarded")
public class GuardedResource {
    @Inject
    Guarded guarded;

    @Inject
    Journal journal;

    @Inject
    CircuitBreakerMaintenance breakers;

    @GET
    @Path("call/{guard}")
    public Uni<String> call(@RestPath String guard, @RestQuery String id) {
        Uni<String> call = switch (guard) {
            case "retry" -> guarded.withRetry(id);
            case "configured-retry" -> guarded.withConfiguredRetry(id);
            case "breaker" -> guarded.withBreaker(id);
            case "configured-breaker" -> guarded.withConfiguredBreaker(id);
            case "probing-breaker" -> guarded.withProbingBreaker(id);
            case "fallback" -> guarded.withFallback(id);
            case "every-guard" -> guarded.withEveryGuard(id);
            default -> throw new IllegalArgumentException(guard);
        };
        return journal.watch(
                id, "request", call.onFailure(CircuitBreakerOpenException.class).recoverWithItem("open"));
    }

    /** The same, in an operation that has a limit. */
    @GET
    @Path("limited/{guard}")
    public Uni<String> limited(@RestPath String guard, @RestQuery String id) {
        return call(guard, id);
    }

    @GET
    @Path("stream")
    @Produces(MediaType.TEXT_PLAIN)
    public RestMulti<String> stream() {
        return guarded.stream();
    }

    @GET
    @Path("breakers/{name}")
    public String state(@RestPath String name) {
        return breakers.currentState(name).name();
    }

    @DELETE
    @Path("breakers")
    public void reset() {
        breakers.resetAll();
    }
}
