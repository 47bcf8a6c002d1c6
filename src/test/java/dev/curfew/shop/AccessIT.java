package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.Tokens;
import dev.curfew.testing.Unchecked;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.NumericDate;
import org.jose4j.keys.HmacKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class AccessIT extends SharedShop {
    @ParameterizedTest
    @CsvSource(textBlock = """
            orders,   PUT,  /items/x,             admin
            orders,   GET,  /items/x,
            orders,   GET,  /items,
            orders,   POST, /orders,
            orders,   GET,  /orders/x,
            orders,   GET,  /orders,
            orders,   GET,  /outcomes,
            payments, POST, /accounts/x/deposits, admin
            payments, GET,  /accounts/x,
            payments, POST, /charges,             service
            payments, GET,  /charges/x,           service
            payments, PUT,  /charges/x/void,      service
            """)
    void everyEndpointNeedsATokenAndItsRole(String service, String method, String path, String role) {
        Http http = (service.equals("orders") ? orders : payments).http();

        Answer anonymous = http.request(method, path).json("{}").send().expect(401, "unauthenticated");
        assertThat(anonymous.header("WWW-Authenticate")).isEqualTo("Bearer");
        if (role != null) {
            String wrongRole = Tokens.TRUSTED.of("customer", role.equals("admin") ? "service" : "admin");
            http.as(wrongRole).request(method, path).json("{}").send().expect(403, "forbidden");
        }
    }

    @Test
    void someoneElsesOrderAccountAndKeyAreNotFound() {
        String order = sale.order().send().expect(201).header("Location");
        Http other = orders.http().as(Tokens.TRUSTED.of("customer-17"));
        String account = "/accounts/" + sale.account;

        other.get(order).send().expect(404, "not-found");
        shop.ordersAdmin().get(order).send().expect(404, "not-found");
        other.get("/orders/not-an-id").send().expect(404, "not-found");
        other.get("/outcomes?operation=create-order&key=" + sale.key).send().expect(404, "not-found");
        other.via(payments.port()).get(account).send().expect(404, "not-found");
        sale.customer.via(payments.port()).get(account).send().expect(200);
    }

    @Test
    void aProcessServesOnlyItsOwnService() {
        shop.ordersAdmin().get("/accounts/" + sale.account).send().expect(404, "not-found");
        shop.paymentsAdmin().get("/items/" + sale.item).send().expect(404, "not-found");
        assertThat(ordersDb.column("SELECT to_regclass('charges')")).containsExactly("null");
    }

    static Stream<Arguments> badTokens() {
        String[] good = Tokens.TRUSTED.of("customer").split("\\.", -1);
        String none = Base64.getUrlEncoder().withoutPadding().encodeToString("{\"alg\":\"none\"}".getBytes(UTF_8));
        String adminClaims = Tokens.TRUSTED.of("admin", "admin").split("\\.", -1)[1];
        return Stream.of(
                arguments(
                        "expired", signed(claims -> claims.setExpirationTime(NumericDate.fromSeconds(1_000_000_000)))),
                arguments("never expires", signed(claims -> claims.unsetClaim("exp"))),
                arguments("not yet valid", signed(claims -> claims.setNotBeforeMinutesInThePast(-60))),
                arguments("other audience", signed(claims -> claims.setAudience("other"))),
                arguments("no audience", signed(claims -> claims.unsetClaim("aud"))),
                arguments("other issuer", signed(claims -> claims.setIssuer("https://other.example"))),
                arguments("no subject", signed(claims -> claims.unsetClaim("sub"))),
                arguments("NUL in the subject", signed(claims -> claims.setSubject("a\0b"))),
                arguments("other key", new Tokens().of("customer")),
                arguments("unsigned", none + "." + good[1] + "."),
                arguments("HMAC of the public key", Tokens.TRUSTED.sign(Tokens.claims("customer"), signature -> {
                    signature.setAlgorithmHeaderValue("HS256");
                    signature.setKey(new HmacKey(Tokens.TRUSTED.pem().getBytes(UTF_8)));
                })),
                arguments("changed claims", good[0] + "." + adminClaims + "." + good[2]),
                arguments("almost the service token", Shop.SERVICE_TOKEN + "x"),
                arguments("not a token", "a.b.c"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badTokens")
    void aBadTokenIsRefused(String fault, String token) {
        Answer answer = payments.http().as(token).get("/accounts/customer").send();

        assertThat(answer.expect(401, "unauthenticated").body()).as(fault).doesNotContain(token);
        assertThat(answer.headers().allValues("WWW-Authenticate")).containsExactly("Bearer error=\"invalid_token\"");
    }

    @Test
    void anotherSchemeIsAskedForABearerToken() {
        Answer answer = orders.http()
                .get("/orders")
                .header("Authorization", "Basic YTpi")
                .send();

        assertThat(answer.expect(401, "unauthenticated").header("WWW-Authenticate"))
                .isEqualTo("Bearer");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 | {"groups": "admin"}
            200 | {"groups": ["Wiki", "admin", "admin"]}
            403 | {"groups": "Wiki admin"}
            403 | {"groups": "Wiki,admin"}
            403 | {"groups": "admin "}
            403 | {"groups": ""}
            403 | {"groups": ["Wiki admin", "Admin", null]}
            403 | {"groups": [["admin"], {"name": "admin"}]}
            403 | {"groups": {"admin": true}}
            403 | {"groups": 1}
            403 | {"groups": null}
            403 | {"groups": ["Wiki"], "roleMappings": {"Wiki": "admin"}}
            """)
    void aRoleIsAWholeStringInTheGroupsClaim(int status, String claims) {
        Map<String, Object> item = Map.of("name", "Lamp", "priceCents", 1);

        orders.http().as(with(claims)).put("/items/" + sale.item, item).send().expect(status);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 | JWT                      | {"typ": "Bearer", "nonce": "n"}
            200 | jwt                      | {"typ": "bearer", "token_type": "Bearer", "type": "customer"}
            200 | at+jwt                   | {"typ": "JWT"}
            200 | application/AT+JWT       | {"token_use": "access", "events": ["concert"]}
            401 | JWT                      | {"typ": "ID"}
            401 | at+jwt                   | {"typ": "id"}
            401 | JWT                      | {"typ": "Refresh"}
            401 | JWT                      | {"typ": "Offline"}
            401 | JWT                      | {"typ": "Logout"}
            401 | JWT                      | {"typ": ["ID"]}
            401 | JWT                      | {"token_use": "id"}
            401 | JWT                      | {"token_type": "refresh"}
            401 | JWT                      | {"tokenName": "id_token"}
            401 | JWT                      | {"at_hash": "x"}
            401 | JWT                      | {"c_hash": "x"}
            401 | JWT                      | {"events": {"http://schemas.openid.net/event/backchannel-logout": {}}}
            401 | id_token+jwt             | {"typ": "Bearer"}
            401 | logout+jwt               | {}
            401 | application/secevent+jwt | {}
            """)
    void aTokenThatSaysItIsNoAccessTokenIsRefused(int status, String header, String claims) {
        String token = Tokens.TRUSTED.sign(claimsWith(claims), signature -> signature.setHeader("typ", header));

        orders.http().as(token).get("/orders").send().expect(status);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 | {"aud": ["other", "curfew"], "client_id": "other"}
            200 | {"aud": null, "client_id": "curfew", "token_use": "access"}
            401 | {"aud": null, "client_id": "other", "token_use": "access"}
            401 | {"aud": "other", "client_id": "curfew"}
            401 | {"aud": [], "client_id": "curfew"}
            401 | {"aud": 1, "client_id": "curfew"}
            """)
    void theClientIdStandsInForAMissingAudience(int status, String claims) {
        orders.http().as(with(claims)).get("/orders").send().expect(status);
    }

    @Test
    void aLargeTokenWorksOverHttp2() {
        String token = signed(claims -> claims.setClaim("padding", "x".repeat(8000)));
        Vertx vertx = Vertx.vertx();
        try {
            var client = vertx.createHttpClient(new HttpClientOptions()
                    .setProtocolVersion(HttpVersion.HTTP_2)
                    .setHttp2ClearTextUpgrade(false));
            var status = client.request(HttpMethod.GET, orders.port(), "127.0.0.1", "/orders")
                    .compose(request -> request.putHeader("Authorization", "Bearer " + token)
                            .send())
                    .map(HttpClientResponse::statusCode);

            assertThat(Unchecked.get(() ->
                            status.toCompletionStage().toCompletableFuture().get(60, TimeUnit.SECONDS)))
                    .isEqualTo(200);
        } finally {
            vertx.close();
        }
    }

    @Test
    void aCachedTokenStopsWorkingWhenItExpires() {
        var request = eventually()
                .until(
                        () -> {
                            String token = signed(claims -> claims.setExpirationTime(
                                    NumericDate.fromMilliseconds(System.currentTimeMillis() + 2000)));
                            return orders.http().as(token).get("/orders");
                        },
                        fresh -> fresh.send().status() == 200);

        eventually().until(() -> request.send().status() == 401);
    }

    @Test
    void tokensKeysAndBodiesStayOutOfTheLog() {
        network.script(refuse(500), refuse(403));
        sale.order().header("X-Request-Id", sale.account).send().expect(502);

        eventually().until(() -> orders.log().contains(sale.account));
        assertThat(orders.log() + payments.log())
                .doesNotContain(sale.customer.token(), Shop.SERVICE_TOKEN, sale.key, sale.item);
    }

    private static String with(String json) {
        return Tokens.TRUSTED.sign(claimsWith(json));
    }

    /** A customer's claims, overlaid with these. A null removes one. */
    private static JwtClaims claimsWith(String json) {
        JwtClaims claims = Tokens.claims("customer");
        Unchecked.get(() -> JwtClaims.parse(json)).getClaimsMap().forEach((name, value) -> {
            if (value == null) {
                claims.unsetClaim(name);
            } else {
                claims.setClaim(name, value);
            }
        });
        return claims;
    }

    private static String signed(Consumer<JwtClaims> change) {
        JwtClaims claims = Tokens.claims("customer");
        change.accept(claims);
        return Tokens.TRUSTED.sign(claims);
    }
}
