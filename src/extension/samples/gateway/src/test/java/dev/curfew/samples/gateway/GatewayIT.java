package dev.curfew.samples.gateway;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.Service;
import dev.curfew.testing.Wire;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GatewayIT {
    @AutoClose
    private static final HttpProxy PEER = new HttpProxy(0);

    @AutoClose
    private static final Service SERVICE = Service.plain(null)
            .set("peer", PEER.url())
            .set("curfew.deadline.p99", "20s")
            .set("curfew.downstream.named.attempt-timeout", "60s")
            .set("quarkus.rest-client.plain.connection-pool-size", 1)
            .start();

    private final Http http = SERVICE.http();

    private static void ok(Exchange call) {
        call.answer(200, "{\"name\": \"fresh\"}");
    }

    @BeforeEach
    void warmUp() {
        PEER.rule(GatewayIT::ok);
        http.get("/reactive").send().expect(200);
        PEER.rule(held -> {});
    }

    @ParameterizedTest
    @ValueSource(strings = {"/blocking", "/reactive", "/named", "/retry/blocking", "/retry/reactive"})
    void aCallCarriesTheBudgetAndStopsWithItsCaller(String path) {
        int logged = SERVICE.log().length();
        for (int round = 0; round < 2; round++) {
            PEER.rule(held -> {});
            try (Wire caller = http.get(path).timeoutMs(30_000).open()) {
                eventually().until(() -> PEER.seen().size() == 1);
            }
            assertThat(Long.parseLong(PEER.seen().get(0).header("X-Request-Timeout-Ms")))
                    .isBetween(15_000L, 29_900L);
            http.get(path).timeoutMs(500).send().expect(504, "deadline-exceeded");
            eventually().until(() -> PEER.seen().stream().allMatch(Exchange::hungUp));
        }
        PEER.rule(GatewayIT::ok);
        assertThat(http.get(path).send().expect(200).text("name"))
                .as("no breaker has opened")
                .isEqualTo("fresh");
        assertThat(SERVICE.log().substring(logged)).doesNotContain(" ERROR ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/blocking", "/reactive"})
    void aCallThatWaitsForAConnectionIsNeverSentLate(String path) {
        var first = http.get(path + "?tag=first").sendAsync();
        eventually().until(() -> PEER.seen().size() == 1);
        try (Wire left = http.get(path + "?tag=left").open()) {
            http.get(path + "?tag=late").timeoutMs(400).send().expect(504, "deadline-exceeded");
        }
        http.get(path + "?tag=late").timeoutMs(400).send().expect(504, "deadline-exceeded");
        Exchange held = PEER.seen().get(0);
        PEER.rule(GatewayIT::ok);
        ok(held);
        first.join().expect(200);
        http.get(path + "?tag=next").timeoutMs(10_000).send().expect(200);
        assertThat(PEER.seen()).extracting(Exchange::path).containsExactly("?tag=next");
    }

    @Test
    void theMarginIsLeftForAFallback() {
        eventually()
                .untilAsserted(() -> assertThat(
                                http.get("/fallback").timeoutMs(500).send().text("name"))
                        .isEqualTo("cached"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/retry/blocking", "/retry/reactive"})
    void retriesEndWithTheBudget(String path) {
        PEER.rule(call -> call.answer(500, "{}"));
        http.get(path).timeoutMs(800).send().expect(504, "deadline-exceeded");
        assertThat(PEER.seen()).hasSizeGreaterThan(1);
        String tries = http.get("/tries").send().body();
        eventually()
                .during(Duration.ofMillis(500))
                .until(() -> http.get("/tries").send().body().equals(tries));
    }

    @Test
    void theApplicationsOwnReasonToAbortStillHolds() {
        int before = Integer.parseInt(http.get("/tries").send().body());
        http.get("/retry/blocking?abort=true").send().expect(500);
        assertThat(http.get("/tries").send().body()).isEqualTo("" + (before + 1));
        PEER.rule(GatewayIT::ok);
    }

    @Test
    void onlyANamedClientIsRetriedAndOnlyWhereThatIsSafe() {
        PEER.script(call -> call.answer(503, "{}"), GatewayIT::ok);
        http.get("/reactive").send().expect(500);
        PEER.script(call -> call.answer(503, "{}"), GatewayIT::ok);
        assertThat(http.request("POST", "/named").send().text("name")).isEqualTo("status 503");
        PEER.script(Exchange::drop, call -> call.answer(503, "{}"), GatewayIT::ok);
        assertThat(http.request("POST", "/named?key=k").send().text("name")).isEqualTo("fresh");
        assertThat(PEER.seen())
                .hasSize(3)
                .allMatch(call -> call.body().equals("{\"name\":\"new\"}")
                        && call.header("Content-Type").startsWith("application/json"));
        PEER.rule(call -> call.answer(404, "{}"));
        assertThat(http.request("POST", "/named?key=k").send().text("name")).isEqualTo("status 404");
    }

    @Test
    void aNamedClientHasABreaker() {
        PEER.rule(Exchange::drop);
        eventually().until(() -> {
            int before = PEER.seen().size();
            http.get("/named").send().expect(503, "downstream-unavailable");
            return PEER.seen().size() == before;
        });
        PEER.rule(GatewayIT::ok);
        eventually().until(() -> http.get("/named").send().status() == 200);
    }

    @Test
    void aCallThatIsLeftRunningOutlivesTheBudget() {
        PEER.rule(call -> call.after(2500, GatewayIT::ok));
        http.request("POST", "/later").timeoutMs(2000).send().expect(204);
        eventually().until(() -> http.get("/tries").send().body().equals("-1"));
    }
}
