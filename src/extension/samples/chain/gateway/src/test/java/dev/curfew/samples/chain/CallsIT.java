package dev.curfew.samples.chain;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.Service;
import dev.curfew.testing.Wire;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The gateway alone, before a faulty peer. */
class CallsIT {
    private static final List<String> OUR_HEADERS =
            List.of("X-Request-Timeout-Ms", "X-Request-Id", "X-Request-Criticality");

    @AutoClose
    private static final HttpProxy PEER = new HttpProxy(0);

    @AutoClose
    private static final Service GATEWAY = Chain.service("gateway", null)
            .set("next", PEER.url())
            .set("curfew.criticality", "critical")
            .set("curfew.downstream.partner.methods.quickQuote.attempt-timeout", "300ms")
            .set("curfew.downstream.partner.methods.hedged.hedge-after", "600ms")
            .set("curfew.downstream.partner.methods.retried.max-attempts", 3)
            .set("curfew.downstream.partner.methods.withOwnHeaders.max-attempts", 2)
            .set("quarkus.rest-client.follow-redirects", true)
            .env(Map.of("CURFEW_DOWNSTREAM_PARTNER_METHODS_SECRET_PROPAGATE", "false"))
            .start();

    private final Http http = GATEWAY.http();

    private static void ok(Exchange call) {
        call.answer(200, "fine");
    }

    private String call(String how) {
        return http.get("/partner/" + how).send().expect(200).body();
    }

    @BeforeEach
    void warmUp() {
        PEER.rule(CallsIT::ok);
        call("plain");
        call("hedged");
        http.get("/relay/blocking").timeoutMs(20_000).send().expect(200);
        PEER.rule(held -> {});
    }

    @ParameterizedTest
    @ValueSource(strings = {"/partner/built", "/partner/secret", "/relay/uni", "/relay/blocking", "/relay/callback"})
    void aCallStopsWithItsCaller(String path) {
        try (Wire caller = http.get(path).timeoutMs(30_000).open()) {
            eventually().until(() -> PEER.seen().size() == 1);
        }
        Exchange sent = PEER.seen().get(0);
        assertThat(OUR_HEADERS).allMatch(header -> (sent.header(header) == null) == path.endsWith("secret"));
        eventually().until(sent::hungUp);
        http.get(path).timeoutMs(0).send().expect(504, "deadline-exceeded");
        http.get(path).timeoutMs("soon").send().expect(400, "invalid-request");
        PEER.rule(CallsIT::ok);
        assertThat(http.get(path).timeoutMs(30_000).send().expect(200).body()).isEqualTo("fine");
        assertThat(GATEWAY.log()).doesNotContain(" ERROR ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"uni", "blocking", "callback"})
    void aRouteIsAnOperationWhoseWritesNeedALimit(String route) {
        assertThat(http.get("/relay/" + route)
                        .timeoutMs(900)
                        .send()
                        .expect(504, "deadline-exceeded")
                        .json()
                        .has("path"))
                .isFalse();
        eventually().until(() -> GATEWAY.metric("curfew_expired_total", "relay-" + route, "downstream") > 0);
        assertThat(GATEWAY.log()).containsPattern("relay-" + route + " ended in downstream .* > orders did not answer");

        PEER.rule(call -> call.after(600, CallsIT::ok));
        http.request("POST", "/relay/" + route).timeoutMs(200).send().expect(200);
    }

    @Test
    void aSettingChangesOnlyWhatItSaysAndOnlyForItsMethod() {
        PEER.rule(call -> call.after(1400, CallsIT::ok));
        assertThat(call("plain")).isEqualTo("fine");
        assertThat(call("hedged")).isEqualTo("fine");
        assertThat(PEER.seen()).allMatch(call -> call.header("X-Request-Timeout-Ms") == null);

        PEER.rule(held -> {});
        assertThat(call("quick")).isEqualTo("failed for TimeoutException");
        PEER.rule(call -> call.answer(503, "{}"));
        for (int round = 0; round < 20; round++) {
            eventually().until(() -> call("quick").equals("status 503"));
        }
        assertThat(PEER.seen().size()).as("no retry and no breaker").isBetween(20, 30);
    }

    @ParameterizedTest
    @ValueSource(strings = {"retried", "retried-here"})
    void retriesDoNotMultiply(String how) {
        PEER.rule(call -> call.answer(503, "{}"));
        assertThat(call(how)).isEqualTo("status 503");
        assertThat(PEER.seen()).hasSize(3);
    }

    @Test
    void aHedgedAttemptKeepsItsNumber() {
        int logged = GATEWAY.log().length();
        var answer = http.get("/partner/hedged").sendAsync();
        eventually().until(() -> PEER.seen().size() >= 2);
        PEER.seen().get(0).answer(500, "{}");
        eventually()
                .until(() -> GATEWAY.log()
                        .substring(logged)
                        .contains("attempt 1 to partner failed: status 500; another is running"));
        ok(PEER.seen().get(1));
        assertThat(answer.join().header("X-Marked")).isEqualTo("true");
    }

    @Test
    void aCalleesWordsCannotForgeALogLine() {
        PEER.rule(call -> call.answer(
                504, "{\"path\": [{\"service\": \"a\\nforged\", \"operation\": \"theirs\", \"stage\": \"queue\"}]}"));
        http.get("/orders/first").timeoutMs(20_000).send().expect(504, "deadline-exceeded");
        eventually()
                .untilAsserted(() -> assertThat(GATEWAY.log())
                        .contains("/theirs ended in queue")
                        .doesNotContain("forged"));
    }

    @Test
    void ofParallelCallsThePathNamesTheOneThatDidNotAnswer() {
        PEER.rule(call -> {
            if (call.path().contains("quick")) {
                ok(call);
            }
        });
        int logged = GATEWAY.log().length();
        http.get("/partner/parallel").timeoutMs(3000).send().expect(504, "deadline-exceeded");
        eventually()
                .untilAsserted(() -> assertThat(GATEWAY.log().substring(logged)).contains("> partner did not answer"));
    }

    @Test
    void aNamedClientKeepsItsHeadersItsRedirectsAndItsOwnFailures() {
        PEER.script(call -> call.answer(302, "", "Location", "/elsewhere"), CallsIT::ok);
        assertThat(http.get("/partner/own").timeoutMs(20_000).send().body()).isEqualTo("fine");
        assertThat(PEER.seen().get(0).header("X-Request-Id")).isEqualTo("mine");
        assertThat(PEER.seen().get(0).header("X-Request-Timeout-Ms")).isEqualTo("200");

        PEER.rule(call -> call.answer(504, "{\"limitedBy\":\"limit\"}"));
        assertThat(http.get("/partner/own").timeoutMs(20_000).send().body()).isEqualTo("status 504");
    }

    @Test
    void anEndpointBehindARouteStopsAsAnyOther() {
        http.get("/partner/late").timeoutMs(1200).send().expect(504, "deadline-exceeded");
        eventually().until(() -> GATEWAY.log().contains("The late call has ended"));
        assertThat(PEER.seen()).isEmpty();
    }
}
