package dev.curfew.samples.stops.reactive;

import io.quarkus.hibernate.reactive.panache.Panache;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;

/** Waits for a shared value, and then runs a query of its own, which passes the second gate. */
@Path("/price")
public class PriceResource {
    public enum Sharing {
        CACHE,
        CACHE_IN_SESSION,
        CACHE_IN_TRANSACTION,
        MEMOIZE
    }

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
}
