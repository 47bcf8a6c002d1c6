package dev.curfew.samples.chain;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Http;
import dev.curfew.testing.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Under observe and off, with limits that would cut everything, a caller sees what it sees without Curfew. */
class NoDifferenceIT {
    private static List<Object> stock;

    @BeforeAll
    static void withoutCurfew() {
        try (var chain = new Chain("-stock").start()) {
            stock = visit(chain);
        }
    }

    private static List<Object> visit(Chain chain) {
        Http gateway = chain.gateway.http();
        List<Object> seen = new ArrayList<>();
        for (String timeout : List.of("0", "-5", "soon", "60")) {
            for (String path : List.of("/orders/first", "/relay/uni", "/relay/blocking", "/relay/callback")) {
                seen.add(gateway.get(path).timeoutMs(timeout).send().expect(200));
            }
            seen.add(gateway.request("POST", "/orders/at" + timeout)
                    .timeoutMs(timeout)
                    .send()
                    .expect(200));
        }
        try (var slow = chain.db.slow("item", Duration.ofMillis(400))) {
            seen.add(gateway.get("/orders/first").timeoutMs(100).send().expect(200));
            seen.add(gateway.request("POST", "/orders/slow")
                    .timeoutMs(100)
                    .send()
                    .expect(200));
        }
        try (var lock = chain.db.hold("LOCK TABLE purchase")) {
            try (Wire caller =
                    gateway.request("POST", "/orders/left").timeoutMs(100).open()) {
                eventually().until(() -> chain.db.stalled() == 1);
            }
            eventually().during(Duration.ofMillis(500)).until(() -> chain.db.stalled() == 1);
        }
        eventually().until(() -> chain.db.number("SELECT count(*) FROM purchase WHERE id = 'left'") == 1);
        seen.add(chain.db.column("SELECT id FROM purchase ORDER BY 1"));
        seen.add(chain.db.column("SELECT taken FROM item"));
        seen.add(
                chain.db.column(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'SET %timeout%'"));
        return seen;
    }

    @ParameterizedTest
    @ValueSource(strings = {"observe", "off"})
    void nothingDiffers(String mode) {
        try (var chain = new Chain("")
                .set("curfew.mode", mode)
                .set("curfew.deadline.limit", "20ms")
                .start()) {
            assertThat(visit(chain)).isEqualTo(stock);
            assertThat(Chain.timeouts(chain.gateway, "order-get")
                                    .path("wouldStop")
                                    .asInt()
                            > 0)
                    .isEqualTo(mode.equals("observe"));

            assertThat(chain.gateway.metric("curfew_would_stop_total", "order-get", "invalid-request"))
                    .isEqualTo(mode.equals("observe") ? 1 : 0);

            Http.Request refund =
                    chain.orders.http().request("POST", "/refunds?status=201").key("once");
            assertThat(refund.send().expect(201).body()).isEqualTo(refund.send().body());
            if (mode.equals("off")) {
                chain.write(chain.orders, "curfew.mode=enforce", "It needs a restart");
                chain.orders.http().get("/purchases/first").timeoutMs(0).send().expect(200);
            }
        }
    }
}
