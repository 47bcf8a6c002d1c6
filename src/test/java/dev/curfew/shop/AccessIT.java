package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.Tokens;
import java.util.Base64;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.NumericDate;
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
        assertThat(anonymous.header("WWW-Authenticate")).startsWith("Bearer");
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
                arguments("other issuer", signed(claims -> claims.setIssuer("https://other.example"))),
                arguments("no subject", signed(claims -> claims.unsetClaim("sub"))),
                arguments("NUL in the subject", signed(claims -> claims.setSubject("a\0b"))),
                arguments("other key", new Tokens().of("customer")),
                arguments("unsigned", none + "." + good[1] + "."),
                arguments("changed claims", good[0] + "." + adminClaims + "." + good[2]),
                arguments("almost the service token", Shop.SERVICE_TOKEN + "x"),
                arguments("not a token", "a.b.c"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badTokens")
    void aBadTokenIsRefused(String fault, String token) {
        Answer answer = payments.http().as(token).get("/accounts/customer").send();

        assertThat(answer.expect(401, "unauthenticated").body()).as(fault).doesNotContain(token);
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

    private static String signed(Consumer<JwtClaims> change) {
        JwtClaims claims = Tokens.claims("customer");
        change.accept(claims);
        return Tokens.TRUSTED.sign(claims);
    }
}
