package dev.curfew.samples.stops.reactive;

import io.quarkus.hibernate.reactive.panache.Panache;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** Waits for a shared value, and then runs a query of its own, which passes the second gate. */
@Path("/price")
public class PriceResource {
    public enum Sharing {
        CACHE,
        CACHE_BY_HAND,
        CACHE_IN_SESSION,
        CACHE_IN_TRANSACTION,
        MEMOIZE
    }

    private final Map<String, CompletableFuture<Void>> futures = new ConcurrentHashMap<>();

    @Inject
    Pool pool;

    @Inject
    Prices prices;

    @Inject
    Journal journal;

    @GET
    @Path("{sharing}/{wait}")
    public Uni<String> get(
            @RestPath Sharing sharing, @RestPath Waits.Kind wait, @RestQuery String id, @RestQuery String caller) {
        Uni<String> shared = switch (sharing) {
            case CACHE -> prices.cached(wait, id);
            case CACHE_IN_SESSION -> Panache.withSession(() -> prices.cachedFromSession(wait, id));
            case CACHE_IN_TRANSACTION -> Panache.withTransaction(() -> prices.cachedFromSession(wait, id));
            case CACHE_BY_HAND -> prices.cachedByHand(wait, id);
            case MEMOIZE -> prices.memoized(wait, id);
        };
        journal.add(id, "asked by " + caller);
        return shared.call(() -> pool.query("SELECT pass_gate(2) -- " + ("first".equals(caller) ? "first" : "other"))
                .execute());
    }

    @GET
    @Path("limited")
    public Uni<String> limited(@RestQuery String id) {
        return prices.cached(Waits.Kind.QUERY, id);
    }

    /** The loader reads a future that the first caller's stop has failed for good. */
    @GET
    @Path("kept")
    public Uni<Void> kept(@RestQuery String id) {
        var future = futures.computeIfAbsent(
                id,
                first -> pool.query("SELECT pass_gate(1)")
                        .execute()
                        .replaceWithVoid()
                        .subscribeAsCompletionStage());
        return Uni.createFrom().completionStage(future.copy()).memoize().indefinitely();
    }
}
