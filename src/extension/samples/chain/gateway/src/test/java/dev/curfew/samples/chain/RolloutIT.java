package dev.curfew.samples.chain;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.Load;
import dev.curfew.testing.Service;
import dev.curfew.testing.Wire;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RolloutIT {
    @AutoClose
    private static final Chain CHAIN = new Chain("")
            .set("curfew.mode", "observe")
            .set("curfew.inbound.trusted", true)
            .start();

    private final Service orders = CHAIN.orders;

    private static void enforceEverywhere() {
        CHAIN.all().parallelStream()
                .forEach(service -> CHAIN.tune(service, "curfew.mode=enforce", "curfew.deadline.limit=30s"));
    }

    /** Two that are in time, three that run out of it and four whose callers leave. */
    private void sendMixedRequests() {
        Supplier<Http.Request> read = () -> orders.http().get("/purchases/first/plain");
        IntStream.range(0, 2)
                .forEach(each -> read.get().timeoutMs(20_000).send().expect(200));
        try (var slow = CHAIN.db.slow("purchase", Duration.ofSeconds(3))) {
            List<Wire> leaving = Stream.generate(
                            () -> read.get().timeoutMs(20_000).open())
                    .limit(4)
                    .toList();
            eventually().until(() -> CHAIN.db.stalled() == 4);
            leaving.forEach(Wire::close);
            Stream.of(0, 800, 900)
                    .map(millis -> read.get().timeoutMs(millis).sendAsync())
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    private List<Double> counted(String metric, String... labels) {
        return Stream.of(labels)
                .map(label -> orders.metric(metric, "purchase-exists", label))
                .toList();
    }

    @Test
    void observeCountsWhatEnforceThenStops() {
        CHAIN.tune(orders, "curfew.mode=observe");
        sendMixedRequests();
        assertThat(counted("curfew_would_stop_total", "deadline-exceeded", "caller-gone"))
                .containsExactly(3.0, 4.0);
        JsonNode measured = Chain.timeouts(orders, "purchase-exists");
        assertThat(measured.path("wouldStop").asInt()).isEqualTo(7);
        eventually()
                .until(() -> Chain.timeouts(orders, "purchase-exists")
                                .path("wastedMs")
                                .asInt()
                        > 10_000);
        assertThat(counted("curfew_requests_seconds_count", "status=\"504\"", "status=\"499\""))
                .containsExactly(0.0, 4.0);

        CHAIN.tune(orders, "curfew.mode=observe", "curfew.operations.purchase-exists.mode=enforce");
        double spent = orders.metric("curfew_expired_total", "arrival");
        sendMixedRequests();
        assertThat(counted("curfew_requests_seconds_count", "status=\"504\"", "status=\"499\""))
                .containsExactly(2.0, 8.0);
        assertThat(orders.metric("curfew_expired_total", "arrival"))
                .as("refused before routing")
                .isEqualTo(spent + 1);
        assertThat(Chain.timeouts(orders, "purchase-exists").path("wouldStop").asInt())
                .isEqualTo(7);
    }

    @Test
    void noRequestFailsForASwitch() {
        enforceEverywhere();
        try (var reads = new Load(
                        3, () -> CHAIN.gateway.http().get("/orders/first").timeoutMs(20_000));
                var writes = new Load(1, () -> CHAIN.gateway.http().request("POST", "/orders/" + UUID.randomUUID()))) {
            for (String change : List.of("curfew.operations.purchase-get.mode=off", "", "curfew.mode=off", "")) {
                CHAIN.tune(orders, "curfew.mode=enforce", "curfew.deadline.limit=30s", change);
                orders.http().get("/purchases/first").timeoutMs(0).send().expect(change.isEmpty() ? 504 : 200);
                reads.awaitMore(20, "200");
            }
            assertThat(List.of(reads.results(), writes.results()))
                    .allSatisfy(results -> assertThat(results).containsOnlyKeys("200"));
        }
    }

    @Test
    void theGatewaysLogLineSaysWhereTheTimeWent() {
        enforceEverywhere();
        try (var lock = CHAIN.db.hold("LOCK TABLE item")) {
            // A pause of a process, beyond the margin, would keep a callee's answer from coming in time.
            eventually().untilAsserted(() -> {
                String id = UUID.randomUUID().toString();
                Answer answer = CHAIN.gateway
                        .http()
                        .get("/orders/first")
                        .header("X-Request-Id", id)
                        .timeoutMs(900)
                        .send()
                        .expect(504, "deadline-exceeded");
                assertThat(answer.json().path("path").findValuesAsText("service"))
                        .containsExactly("gateway", "orders", "inventory");
                assertThat(CHAIN.gateway.log())
                        .containsPattern(id
                                + ".* gateway/order-get ended in downstream .* > orders/purchase-get ended in downstream .*"
                                + " > inventory/item-get ended in database \\(of \\d+ ms: .*database [3-6]\\d\\d\\)");
            });
        }
    }

    @Test
    void stockClientsHaveMetersAndTheirSpansTheBudget() {
        enforceEverywhere();
        orders.http()
                .get("/purchases/first")
                .timeoutMs(9050)
                .header("traceparent", "00-00002f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01")
                .send()
                .expect(200);

        eventually()
                .untilAsserted(() -> assertThat(orders.log())
                        .containsPattern("Span SELECT.* had \\d{4} ms")
                        .containsPattern("Span GET.* had \\d{4} ms"));
        assertThat(orders.metric("curfew_downstream_attempts_total", "inventory", "success"))
                .isPositive();
        eventually().until(() -> orders.metric("curfew_db_connections", "jdbc", "idle") > 0);
        try (var lock = CHAIN.db.hold("LOCK TABLE purchase");
                Wire caller = orders.http().get("/purchases/first").open()) {
            eventually().until(() -> orders.metric("curfew_db_connections", "jdbc", "busy") == 1);
        }
    }

    @Test
    void anOperationsSettingsWinThenItsAnnotationThenTheServices() {
        CHAIN.tune(orders, "curfew.deadline.p99 = 1s ", "curfew.criticality=Sheddable");
        assertThat(Chain.timeouts(orders, "refund").toString()).contains("\"limitMs\":20000", "critical", "observe");
        assertThat(Chain.timeouts(orders, "archive-list").toString()).contains("\"limitMs\":3020", "sheddable");

        CHAIN.tune(
                orders,
                "curfew.operations.refund.limit=3s",
                "curfew.operations.refund.mode=ENFORCE",
                "curfew.mode=off");
        assertThat(Chain.timeouts(orders, "refund").toString()).contains("\"limitMs\":3000", "off");
        assertThat(orders.metric("curfew_limit_seconds", "refund")).isEqualTo(3);
    }

    @Test
    void aBadLiveSettingIsNamedAndChangesNothing() {
        CHAIN.tune(orders, "curfew.operations.refund.limit=7s");
        for (String bad : List.of("curfew.operations.refnd.limit", "curfew.mode")) {
            assertThat(CHAIN.write(orders, "curfew.operations.refund.limit=8s\n" + bad + "=1s", "have not changed"))
                    .contains(bad.replace(".limit", ""));
            assertThat(Chain.timeouts(orders, "refund").path("limitMs").asInt()).isEqualTo(7000);
        }
    }

    @Test
    void theStartSaysTheLimitsAndWhatIsNotCovered() {
        assertThat(CHAIN.gateway.log())
                .contains("does not stop: WebSockets")
                .containsPattern("Limits: none, only observed, for order-add, .*relay-uni");
    }
}
