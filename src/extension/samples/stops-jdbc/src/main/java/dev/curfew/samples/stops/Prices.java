package dev.curfew.samples.stops;

import io.quarkus.cache.CacheResult;
import jakarta.enterprise.context.ApplicationScoped;
import java.sql.SQLException;

@ApplicationScoped
public class Prices {
    @CacheResult(cacheName = "prices")
    public String of(String key) throws SQLException {
        Db.usual().writeWhenLet(Run.valueOf(key), "loading");
        Db.usual().write(Run.valueOf(key), "loaded");
        return "price of " + key;
    }
}
