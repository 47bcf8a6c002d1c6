package dev.curfew.samples.gateway;

import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.WebApplicationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.faulttolerance.CircuitBreaker;
import org.eclipse.microprofile.faulttolerance.Fallback;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.jboss.resteasy.reactive.RestQuery;

/** A service with no database and no tokens, which only calls another. */
@Path("/")
public class GatewayResource {
    private final AtomicInteger tries = new AtomicInteger();

    public record Thing(String name) {}

    @RegisterRestClient(configKey = "plain")
    public interface Plain {
        @GET
        Thing get(@QueryParam("tag") String tag);

        @GET
        Uni<Thing> fetch(@QueryParam("tag") String tag);
    }

    @RegisterRestClient(configKey = "named")
    public interface Named {
        @GET
        Uni<Thing> fetch();

        @POST
        Thing add(@HeaderParam("Idempotency-Key") String key, Thing thing);
    }

    @RestClient
    Plain plain;

    @RestClient
    Named named;

    @GET
    @Path("blocking")
    public Thing blocking(@RestQuery String tag) {
        return plain.get(tag);
    }

    @GET
    @Path("reactive")
    public Uni<Thing> reactive(@RestQuery String tag) {
        return plain.fetch(tag);
    }

    @GET
    @Path("named")
    public Uni<Thing> named() {
        return named.fetch();
    }

    @POST
    @Path("named")
    public Thing add(@RestQuery String key) {
        try {
            return named.add(key, new Thing("new"));
        } catch (WebApplicationException refused) {
            return new Thing("status " + refused.getResponse().getStatus());
        }
    }

    @GET
    @Path("fallback")
    @Fallback(fallbackMethod = "cached")
    public Thing withFallback() {
        return plain.get("");
    }

    Thing cached() {
        return new Thing("cached");
    }

    @GET
    @Path("retry/blocking")
    @Retry(maxRetries = -1, delay = 10, jitter = 0, abortOn = IllegalStateException.class)
    @CircuitBreaker(
            requestVolumeThreshold = 2,
            delay = 60_000,
            skipOn = {WebApplicationException.class, IllegalStateException.class})
    public Thing retryBlocking(@RestQuery boolean abort) {
        tries.incrementAndGet();
        if (abort) {
            throw new IllegalStateException("Not worth another try.");
        }
        return plain.get("");
    }

    @GET
    @Path("retry/reactive")
    @Retry(maxRetries = -1, delay = 10, jitter = 0)
    @CircuitBreaker(requestVolumeThreshold = 2, delay = 60_000, skipOn = WebApplicationException.class)
    public Uni<Thing> retryReactive() {
        tries.incrementAndGet();
        return plain.fetch("");
    }

    @GET
    @Path("tries")
    public int tries() {
        return tries.get();
    }

    @POST
    @Path("later")
    public Uni<Void> later() {
        plain.fetch("later").subscribe().with(thing -> tries.set(-1));
        return Uni.createFrom().voidItem();
    }
}
