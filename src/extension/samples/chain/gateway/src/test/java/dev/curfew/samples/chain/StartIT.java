package dev.curfew.samples.chain;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StartIT {
    @AutoClose
    private final Service gateway = Chain.service("gateway", null).set("next", "http://127.0.0.1:1");

    @ParameterizedTest
    @CsvSource({
        "curfew.mode, watch, curfew.mode",
        "curfew.downstream.partnr.max-attempts, 2, no REST client has that config key",
        "curfew.live-settings, /nowhere, curfew.live-settings",
        "curfew.operations.order-get.limit, 1s, curfew.operations.order-get.limit and curfew.operations.order-get.p99",
        "curfew.downstream.partner.methods.plane.max-attempts, 2, curfew.downstream.partner.methods.plane",
        "curfew.downstream.partner.methods.quote.max-attempts, 2, curfew.downstream.partner.methods.quote",
        "curfew.downstream.partner.methods.plain.max-tries, 2, max-tries"
    })
    void aBadSettingIsNamed(String name, String value, String named) {
        assertThat(gateway.set("curfew.operations.order-get.p99", "1s")
                        .set(name, value)
                        .failedStart())
                .contains(named);
    }

    @Test
    void aBadLiveFileStopsIt() {
        gateway.set("curfew.live-settings", Scratch.file("live.properties", "curfew.deadline.limit=soon"));
        assertThat(gateway.failedStart()).contains("live.properties", "curfew.deadline.limit is invalid");
    }

    @Test
    void theHigherSourceWinsAndNoLimitIsTightWhileItIsCold() {
        gateway.env(Map.of(
                        "CURFEW_OPERATIONS_ORDER_GET_LIMIT",
                        "9s",
                        "CURFEW_OPERATIONS_ORDER_ADD_LIMIT",
                        "5s",
                        "CURFEW_OPERATIONS_RELAY_UNI_MODE",
                        "off"))
                .set("curfew.operations.order-get.p99", "100ms")
                .set("curfew.deadline.warm-up", "1s")
                .start();
        assertThat(gateway.log())
                .contains(
                        "while warming up: 2000 ms for order-get; 5000 ms for order-add; Curfew is off for relay-uni");
        eventually()
                .until(() ->
                        Chain.timeouts(gateway, "order-get").path("limitMs").asInt() == 320);
    }

    @Test
    void clientsFromClientBuilderHaveANameForSettings() {
        try (var peer = new HttpProxy(0)) {
            peer.rule(call -> call.answer(200, "fine"));
            gateway.set("next", peer.url())
                    .set("curfew.downstream.client-builder.propagate", false)
                    .start();

            gateway.http().get("/partner/built").timeoutMs(30_000).send().expect(200);
            assertThat(peer.seen().get(0).header("X-Request-Timeout-Ms")).isNull();
        }
    }
}
