package dev.curfew.samples.stops.reactive;

import io.quarkus.cache.Cache;
import io.quarkus.cache.CacheName;
import io.quarkus.cache.CacheResult;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Values that are loaded once, for whoever asks. */
@ApplicationScoped
public class Prices {
    private final Map<String, Uni<String>> memoized = new ConcurrentHashMap<>();

    @Inject
    Pool pool;

    @Inject
    Waits waits;

    @Inject
    Journal journal;

    @CacheName("prices-by-hand")
    Cache cache;

    private Uni<String> load(String id, Uni<Void> wait) {
        return Uni.createFrom()
                .voidItem()
                .invoke(() -> journal.add(id, "loading"))
                .chain(() -> wait)
                .replaceWith("value");
    }

    @CacheResult(cacheName = "prices")
    public Uni<String> cached(Waits.Kind wait, String id) {
        return load(
                id, waits.on(pool, wait, id).call(() -> pool.query("SELECT 1").execute()));
    }

    @CacheResult(cacheName = "prices-from-session")
    public Uni<String> cachedFromSession(Waits.Kind wait, String id) {
        return load(id, waits.inSession(wait, id).call(() -> Note.count()));
    }

    public Uni<String> cachedByHand(Waits.Kind wait, String id) {
        return cache.getAsync(id, key -> load(id, waits.on(pool, wait, id)));
    }

    public Uni<String> memoized(Waits.Kind wait, String id) {
        return memoized.computeIfAbsent(
                id,
                first -> load(
                                id,
                                waits.on(pool, wait, id)
                                        .call(() -> pool.query("SELECT 1").execute()))
                        .memoize()
                        .indefinitely());
    }
}
