package dev.curfew.shop.operations;

import static dev.curfew.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.curfew.testing.Child;
import dev.curfew.testing.Http;
import dev.curfew.testing.Load;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.Tokens;
import dev.curfew.testing.Unchecked;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.NumericDate;
import org.jose4j.keys.HmacKey;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A provider that publishes its keys at a URL behind a private CA, and keeps roles in a nested claim. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class IdentityIT {
    /** With more slashes than SmallRye JWT takes in a path. */
    private static final String NAMESPACE = "https://example.com/claims/access";

    private static final int MAX_AGE_SECONDS = 3600;
    private static final char[] PASSWORD = "throwaway".toCharArray();
    private static final AtomicInteger fetches = new AtomicInteger();
    private static final Semaphore answering = new Semaphore(1, true);
    private static volatile String published = "";
    private static volatile long delayMs;
    private static HttpsServer provider;
    private static Service service;

    @BeforeAll
    static void start() throws Exception {
        Path store = Scratch.folder("provider").resolve("keys.p12");
        keytool(store, "-genkeypair -keyalg EC -dname CN=provider -ext san=ip:127.0.0.1");
        var keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(store.toFile(), PASSWORD), PASSWORD);
        var tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        provider = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        provider.setHttpsConfigurator(new HttpsConfigurator(tls));
        provider.createContext("/", IdentityIT::answer);
        provider.start();

        service = Service.on(Postgres.sharedDatabase())
                .set(
                        "mp.jwt.verify.publickey.location",
                        "https://127.0.0.1:" + provider.getAddress().getPort() + "/jwks")
                .set("mp.jwt.verify.token.age", MAX_AGE_SECONDS)
                .set("curfew.deadline.p99", "20s")
                .set("quarkus.log.category.\"io.quarkus.smallrye.jwt\".level", "DEBUG")
                .env(Map.of(
                        "SMALLRYE_JWT_PATH_GROUPS",
                        '"' + NAMESPACE + "\"/roles",
                        "SMALLRYE_JWT_CLIENT_TLS_CERTIFICATE_PATH",
                        Scratch.file("ca.pem", keytool(store, "-exportcert -rfc"))
                                .toString()))
                .launch();
        service.process().await(() -> service.log().contains("Listening on"));
    }

    @AfterAll
    static void stop() {
        service.close();
        provider.stop(0);
    }

    @Test
    @Order(1)
    void isNotReadyAndSaysWhyUntilItHasAKeyFromASlowProvider() {
        eventually().until(() -> service.log().matches("(?s).*Cannot load the keys[^\n]*500.*"));
        assertThat(service.isReady()).isFalse();
        service.management().get("/q/health/live").send().expect(200);
        listOrders(Tokens.TRUSTED).send().expect(503, "keys-unavailable");

        published = "{\"keys\": []}";
        eventually().until(() -> service.log().contains("no public key"));
        assertThat(service.isReady()).isFalse();

        delayMs = 2500;
        published = Tokens.jwks(Tokens.TRUSTED);
        try {
            eventually().until(service::isReady);
            listOrders(Tokens.TRUSTED).send().expect(200);
        } finally {
            delayMs = 0;
        }
    }

    @Test
    void followsTheProviderThroughAnOutageAndARotation() {
        Tokens first = trust(new Tokens());
        var second = new Tokens();
        Http.Request byFirst = listOrders(first);
        Http.Request byUnknownKey = listOrders(new Tokens());
        byFirst.send().expect(200);

        try (var load = new Load(1, () -> listOrders(first))) {
            published = Tokens.jwks(first, second);
            Customer.insist(listOrders(second));

            published = "";
            byUnknownKey.send().expect(503, "keys-unavailable");
            load.awaitMore(20, "200");
            assertThat(load.results()).containsOnlyKeys("200");
            assertThat(service.isReady()).isTrue();
        }
        byFirst.send().expect(200);

        // An unknown key has the set fetched again, but a flood of them does not reach the provider.
        published = Tokens.jwks(second);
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

    @Test
    void aProviderThatHangsHoldsUpOnlyTokensOfUnknownKeys() {
        trust(Tokens.TRUSTED);
        answering.acquireUninterruptibly();
        try {
            listOrders(new Tokens("ES256")).send().expect(503, "keys-unavailable");
            listOrders(Tokens.TRUSTED).send().expect(200);
        } finally {
            answering.release();
        }
    }

    @Test
    void anEmptySetWithdrawsEveryKeyAndThePodStaysReady() {
        Http.Request cached = listOrders(trust(Tokens.TRUSTED));
        cached.send().expect(200);

        published = "{\"keys\": []}";
        eventually().until(() -> listOrders(new Tokens("ES256")).send().status() == 401);
        cached.send().expect(401, "unauthenticated");
        assertThat(service.isReady()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"})
    void everyAsymmetricAlgorithmWorks(String algorithm) {
        trust(new Tokens(algorithm));
    }

    /** Last, because a PEM key has no id: after it, no token's key is unknown and has the keys read again. */
    @Test
    @Order(Integer.MAX_VALUE)
    void aKeyMayComeAsALoneJwkOrAsPem() {
        var lone = new Tokens("EdDSA");
        published = Tokens.jwks(lone).replaceAll("^\\{\"keys\":\\[|]}$", "");
        Customer.insist(listOrders(lone));

        var pem = new Tokens("ES256");
        published = pem.pem();
        Customer.insist(listOrders(pem));
    }

    @Test
    void unknownBrokenAndSecretKeysInASetArePassedOver() {
        var signer = new Tokens("ES256");
        byte[] secret = "a secret that the whole world can read".getBytes(UTF_8);
        String others = """
                [{"kty": "AKP", "kid": "new"}, {"kty": "RSA", "kid": "broken"}, {"kty": "oct", "kid": "oct", "k": "%s"},
                """.formatted(Base64.getUrlEncoder().withoutPadding().encodeToString(secret));
        published = Tokens.jwks(signer).replaceFirst("\\[", others);
        Customer.insist(listOrders(signer));

        String hmac = signer.sign(Tokens.claims("customer"), signature -> {
            signature.setAlgorithmHeaderValue("HS256");
            signature.setKeyIdHeaderValue("oct");
            signature.setKey(new HmacKey(secret));
        });
        eventually().untilAsserted(() -> listOrders(hmac).send().expect(401, "unauthenticated"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | {"roles": ["Wiki", "admin"]}
            true  | {"roles": "admin"}
            false | {"roles": "Wiki admin"}
            false | {"roles": []}
            false | {"roles": [1, ["admin"]]}
            false | {"roles": {"admin": true}}
            false | {"roles": null}
            false | {}
            false | "admin"
            false | null
            """)
    void rolesComeFromTheConfiguredPathAlone(boolean admin, String claim) throws Exception {
        JwtClaims claims = admin ? Tokens.claims("customer") : Tokens.claims("customer", "admin");
        claims.setClaim(NAMESPACE, JwtClaims.parse("{\"it\": " + claim + "}").getClaimValue("it"));
        Http caller = service.http().as(trust(Tokens.TRUSTED).sign(claims));

        assertThat(caller.put("/items/lamp", Map.of("name", "Lamp", "priceCents", 1))
                        .send()
                        .status())
                .isIn(admin ? List.of(200, 201) : List.of(403));
    }

    @Test
    void aCachedTokenStopsWorkingWhenItGetsTooOld() {
        trust(Tokens.TRUSTED);
        Http.Request cached = eventually()
                .until(
                        () -> listOrders(issuedAgo(MAX_AGE_SECONDS - 1)),
                        fresh -> fresh.send().status() == 200);

        eventually().until(() -> cached.send().status() == 401);
        listOrders(issuedAgo(MAX_AGE_SECONDS + 1)).send().expect(401, "unauthenticated");
    }

    @Test
    void aRefusedTokenStaysOutOfTheDebugLog() {
        JwtClaims claims = Tokens.claims("private-name");
        String forged = trust(Tokens.TRUSTED).sign(claims).replaceFirst(".{8}$", "AAAAAAAA");
        claims.setIssuer("https://other.example");
        listOrders(forged).send().expect(401);
        listOrders(Tokens.TRUSTED.sign(claims)).send().expect(401);

        // The log is written in order, so this line comes after any about the tokens.
        service.http()
                .get("/orders")
                .timeoutMs(0)
                .header("X-Request-Id", "last-line")
                .send()
                .expect(504);
        eventually().until(() -> service.log().contains("last-line"));
        assertThat(service.log()).doesNotContain(forged.split("\\.", -1)[1], "private-name");
    }

    private static void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            fetches.incrementAndGet();
            byte[] keys = published.getBytes(UTF_8);
            Unchecked.run(() -> Thread.sleep(delayMs));
            answering.acquireUninterruptibly();
            answering.release();
            exchange.sendResponseHeaders(keys.length == 0 ? 500 : 200, 0);
            exchange.getResponseBody().write(keys);
        }
    }

    private static String keytool(Path store, String arguments) {
        var command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
        command.addAll(List.of(arguments.split(" ", -1)));
        command.addAll(List.of("-keystore", store.toString(), "-storepass", new String(PASSWORD)));
        return Child.run(command);
    }

    /** Publishes this key alone, and waits until the service accepts it. */
    private static Tokens trust(Tokens signer) {
        published = Tokens.jwks(signer);
        Customer.insist(listOrders(signer));
        return signer;
    }

    private static String issuedAgo(long seconds) {
        JwtClaims claims = Tokens.claims("customer");
        claims.setIssuedAt(NumericDate.fromSeconds(NumericDate.now().getValue() - seconds));
        return Tokens.TRUSTED.sign(claims);
    }

    /** With a token that has not been seen, so that the cache of verified tokens cannot answer. */
    private static Http.Request listOrders(Tokens signer) {
        var claims = Tokens.claims("customer");
        claims.setGeneratedJwtId();
        return listOrders(signer.sign(claims));
    }

    private static Http.Request listOrders(String token) {
        return service.http().as(token).get("/orders");
    }
}
