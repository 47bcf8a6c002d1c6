package dev.curfew.shop.operations;

import static dev.curfew.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Http;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.Tokens;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A provider that publishes its keys at a URL and keeps roles in a nested claim. */
class IdentityIT {
    private final Tokens first = new Tokens();
    private final Tokens second = new Tokens();
    private final AtomicInteger fetches = new AtomicInteger();
    private volatile String published = "";

    @AutoClose
    private final Endpoint provider = new Endpoint(exchange -> {
        fetches.incrementAndGet();
        byte[] keys = published.getBytes(UTF_8);
        exchange.sendResponseHeaders(keys.length == 0 ? 500 : 200, 0);
        exchange.getResponseBody().write(keys);
    });

    @AutoClose
    private final Service service = Service.on(Postgres.sharedDatabase())
            .set("mp.jwt.verify.publickey.location", provider.url() + "/jwks.json")
            .env(Map.of("SMALLRYE_JWT_PATH_GROUPS", "realm_access/roles"))
            .start();

    @Test
    void followsTheProviderThroughAnOutageAndARotation() {
        Http.Request byFirst = listOrders(first);
        eventually().untilAsserted(() -> byFirst.send().expect(503, "keys-unavailable"));
        published = Tokens.jwks(first);
        Customer.insist(byFirst);

        var claims = Tokens.claims("admin");
        claims.setClaim("realm_access", Map.of("roles", List.of("admin")));
        Customer.insist(putItem(first.sign(claims)));
        putItem(first.of("customer")).send().expect(403, "forbidden");

        try (var load = new Load(1, () -> listOrders(first))) {
            published = Tokens.jwks(first, second);
            Customer.insist(listOrders(second));

            published = "";
            load.awaitMore(20, "200");
            assertThat(load.results()).containsOnlyKeys("200");
        }

        // An unknown key has the set fetched again, but a flood of them does not reach the provider.
        published = Tokens.jwks(second);
        Http.Request byUnknownKey = listOrders(new Tokens());
        int before = fetches.get();
        long start = System.nanoTime();
        try (var flood = new Load(20, () -> byUnknownKey)) {
            flood.awaitMore(60, "401 unauthenticated");
        }
        long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds() + 1;
        assertThat((long) fetches.get() - before).isLessThanOrEqualTo(4 * seconds + 2);
        // The key has been withdrawn, so having been verified once does not help its token.
        byFirst.send().expect(401, "unauthenticated");
    }

    /** With a token that has not been seen, so that the cache of verified tokens cannot answer. */
    private Http.Request listOrders(Tokens signer) {
        var claims = Tokens.claims("customer");
        claims.setGeneratedJwtId();
        return service.http().as(signer.sign(claims)).get("/orders");
    }

    private Http.Request putItem(String token) {
        return service.http().as(token).put("/items/lamp", Map.of("name", "Lamp", "priceCents", 1));
    }
}
