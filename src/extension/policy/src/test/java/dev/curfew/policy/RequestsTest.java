package dev.curfew.policy;

import static dev.curfew.policy.Rig.CALLER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.Log;
import dev.curfew.testing.Tokens;
import dev.curfew.testing.Wire;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the policy adds to every request: checks of its input and its token, an id, and a problem for each failure. */
@QuarkusTest
@QuarkusTestResource(Rig.Lifecycle.class)
class RequestsTest {
    private static Http.Request echo(String query) {
        return CALLER.post("/probe/echo" + query, Map.of());
    }

    @Test
    void aBodyThatStallsTimesOutAndSaysSo() {
        try (Wire slow = CALLER.request("POST", "/probe/echo").timeoutMs(550).openHead("Content-Length: 9")) {
            Answer late = slow.write("{").answer().expect(504, "deadline-exceeded");
            assertThat(List.of(late.text("stage"), late.text("budgetMs"), late.text("limitedBy")))
                    .containsExactly("body", "500", "caller");
        }
    }

    @Test
    void aBugIsLoggedWithItsException() {
        try (var log = new Log("dev.curfew")) {
            CALLER.get("/probe/bug").send().expect(500, "internal-error");
            assertThat(log.await("500 internal-error")).contains("42P01");
        }
    }

    @Test
    void aRequestWithoutAHostGetsAProblemToo() {
        try (Wire caller = new Wire(CALLER.port())) {
            caller.write("GET /probe/nap HTTP/1.1\r\n\r\n").answer().expect(400, "invalid-request");
        }
    }

    @Test
    void aRequestIdIsKeptOrMadeUp() {
        assertThat(echo("").header("X-Request-Id", "abc-1").send().header("X-Request-Id"))
                .isEqualTo("abc-1");
        assertThat(echo("").header("X-Request-Id", "x".repeat(300)).send().header("X-Request-Id"))
                .hasSize(16);
        assertThat(CALLER.get("/nowhere").send().expect(404, "not-found").header("X-Request-Id"))
                .hasSize(16);
    }

    @Test
    void aBugShowsTheCallerNothing() {
        assertThat(CALLER.get("/probe/bug").send().expect(500, "internal-error").body())
                .doesNotContain("secret", "nowhere", "Exception");
    }

    @Test
    void queryTextArrivesAsItWasSent() {
        assertThat(echo("?q=a;b%25%C4%8D").send().text("q")).isEqualTo("a;b%č");
        assertThat(echo("?q=%00").send().expect(400, "invalid-request").text("detail"))
                .startsWith("q ");
        echo("?q=%ED%A0%80").send().expect(400, "invalid-request");
        echo(";v=1").send().expect(400, "invalid-request");
        CALLER.get("/probe/nap?seconds=soon").send().expect(400, "invalid-request");
    }

    @Test
    void anEndpointNeedsATokenAndItsCallerIsTheSubject() {
        CALLER.as(null).get("/probe/nap").send().expect(401, "unauthenticated");
        var claims = Tokens.claims("customer-2");
        claims.setClaim("upn", "someone-else");
        Answer answer = CALLER.as(Tokens.TRUSTED.sign(claims))
                .post("/probe/echo", Map.of())
                .send();
        assertThat(List.of(answer.text("caller"), answer.text("issuer"))).containsExactly("customer-2", Tokens.ISSUER);
        CALLER.as(Tokens.TRUSTED.of("(service)")).get("/probe/nap").send().expect(401, "unauthenticated");
    }

    @Test
    void theOpenApiDocumentHasTheHeadersAndTheProblems() {
        assertThat(CALLER.get("/q/openapi").send().expect(200).body())
                .contains(
                        "X-Request-Timeout-Ms",
                        "Idempotency-Key",
                        "deadline-exceeded",
                        "idempotency-key-reused",
                        "bearer");
    }

    @Test
    void aBugIsLoggedHoweverManyExpectedFailuresComeBeforeIt() {
        try (var log = new Log("dev.curfew");
                var caller = new Wire(CALLER.port())) {
            for (int round = 0; round < 5; round++) {
                caller.write("GET /probe/nap HTTP/1.1\r\nHost: x\r\nX-Request-Timeout-Ms: 0\r\n\r\n".repeat(150));
                IntStream.range(0, 150).forEach(i -> caller.answer().expect(504));
                CALLER.get("/probe/bug")
                        .header("X-Request-Id", "bug-" + round)
                        .send()
                        .expect(500);
                log.await("[bug-" + round + "]");
            }
        }
    }
}
