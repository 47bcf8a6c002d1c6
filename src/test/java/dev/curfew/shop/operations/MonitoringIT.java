package dev.curfew.shop.operations;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.testing.Http;
import dev.curfew.testing.Load;
import dev.curfew.testing.Prometheus;
import dev.curfew.testing.Service;
import io.fabric8.openshift.api.model.monitoring.v1.PodMonitor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What an operator sees of the running chain.  */
@Tag("slow")
class MonitoringIT {
    private static final Queue<Span> SPANS = new ConcurrentLinkedQueue<>();

    @AutoClose
    private static final Endpoint COLLECTOR = new Endpoint(exchange -> {
        SPANS.addAll(Span.decode(exchange.getRequestBody().readAllBytes()));
        exchange.sendResponseHeaders(200, -1);
    });

    @AutoClose
    private static final Cluster CLUSTER =
            new Cluster(Map.of("OTEL_EXPORTER_OTLP_ENDPOINT", COLLECTOR.url(), "OTEL_BSP_SCHEDULE_DELAY", "200"));

    private final Service orders = CLUSTER.orders;
    private final Customer customer = Customer.funded(orders.http(), CLUSTER.payments.http());

    @Test
    void oneTraceCrossesBothServicesWithAShrinkingBudget() {
        String trace = "4bf92f3577b34da6a3ce929d0e0e4736";
        String caller = "00f067aa0ba902b7";
        customer.order()
                .header("traceparent", "00-" + trace + "-" + caller + "-01")
                .send()
                .expect(201);
        eventually()
                .untilAsserted(() -> assertThat(tree(trace, caller, Long.MAX_VALUE))
                        .containsExactlyInAnyOrder(
                                "orders:POST /orders",
                                "orders:POST /orders > orders:postgres",
                                "orders:POST /orders > orders:payments",
                                "orders:POST /orders > orders:payments > payments:POST /charges",
                                "orders:POST /orders > orders:payments > payments:POST /charges > payments:postgres",
                                "orders:POST /orders > orders:postgres"));
        assertThat(SPANS)
                .filteredOn(span -> span.traceId().equals(trace))
                .allSatisfy(span -> assertThat(span.attributes().keySet())
                        .containsAnyOf("db.query.text", "http.response.status_code"));
    }

    @Test
    void aReplayIsNoErrorAnExpiryHasItsStageAndAnIdleJobMakesNoTrace() {
        String trace = "1bf92f3577b34da6a3ce929d0e0e4736";
        Http.Request order = customer.order().header("traceparent", "00-" + trace + "-00f067aa0ba902b7-01");
        Stream.generate(order::sendAsync)
                .limit(4)
                .toList()
                .forEach(answer -> answer.join().expect(201));
        order.send().expect(201);
        String expired = "2bf92f3577b34da6a3ce929d0e0e4736";
        try (var lock = CLUSTER.ordersDatabase.hold("LOCK TABLE items")) {
            customer.orders()
                    .get("/items?q=traced")
                    .header("traceparent", "00-" + expired + "-00f067aa0ba902b7-01")
                    .timeoutMs(1500)
                    .send()
                    .expect(504);
        }
        eventually()
                .until(() -> SPANS.stream()
                        .filter(span -> span.traceId().equals(expired))
                        .anyMatch(span -> "database".equals(span.attributes().get("curfew.stage"))));
        assertThat(SPANS)
                .filteredOn(span -> span.traceId().equals(trace))
                .isNotEmpty()
                .noneMatch(Span::failed);
        assertThat(SPANS).extracting(Span::name).doesNotContain("probe-payments", "watch-orders", "claim-orders");
        assertThat(SPANS)
                .filteredOn(span -> span.name().equals("postgres"))
                .noneMatch(span -> span.parentId().isEmpty());
    }

    @Test
    void anExpiryIsLoggedAsJsonWithItsIdsAndNoToken() {
        String trace = "0af7651916cd43dd8448eb211c80319c";
        try (var lock = CLUSTER.ordersDatabase.hold("LOCK TABLE items")) {
            customer.order()
                    .header("X-Request-Id", "logged-expiry")
                    .header("traceparent", "00-" + trace + "-b7ad6b7169203331-01")
                    .timeoutMs(550)
                    .send()
                    .expect(504);
        }
        eventually()
                .untilAsserted(() -> assertThat(orders.logRecords())
                        .map(line -> line.path("mdc"))
                        .filteredOn(fields -> fields.path("requestId").asText().equals("logged-expiry"))
                        .singleElement()
                        .satisfies(fields -> {
                            assertThat(fields.path("traceId").asText()).isEqualTo(trace);
                            assertThat(fields.path("operation").asText()).isEqualTo("create-order");
                            assertThat(fields.path("budgetMs").asInt()).isEqualTo(500);
                            assertThat(fields.path("result").asText()).isNotEmpty();
                        }));
        assertThat(orders.log()).doesNotContain(customer.orders().token());
        assertThat(orders.log().lines()).allMatch(line -> line.startsWith("{"));
    }

    @Test
    void thePastedSuggestionGivesTheLimitOfTheFormulaWithNoRestart() {
        readLamps();
        JsonNode measured = timeouts(orders);
        assertThat(measured.path("samples").asInt()).isGreaterThanOrEqualTo(1000);
        assertThat(measured.path("p99Ms").asDouble()).isGreaterThanOrEqualTo(150);
        assertThat(suggestedMs(measured)).isCloseTo(measured.path("p99Ms").asDouble(), within(1.0));

        CLUSTER.addLiveSetting(measured.path("suggestion").asText());
        long limit = Math.round(suggestedMs(measured) * 3 + 20);
        eventually().until(() -> timeouts(orders).path("limitMs").asLong() == limit);
        try (var lock = CLUSTER.ordersDatabase.hold("LOCK TABLE items")) {
            Http.Request read = customer.orders().get("/items/lamp");
            eventually()
                    .untilAsserted(() -> assertThat(read.send()
                                    .expect(504)
                                    .json()
                                    .path("budgetMs")
                                    .asLong())
                            .isEqualTo(limit));
        }
    }

    @Test
    void theShopsOwnAlertsFindTheirSeries() {
        var monitor = Manifests.named(PodMonitor.class, "curfew").getSpec();
        try (var prometheus = new Prometheus(
                Manifests.ruleFile(),
                monitor.getPodMetricsEndpoints().get(0).getPath(),
                Map.of("job: curfew, namespace: curfew, service: orders", orders))) {
            eventually()
                    .until(() -> prometheus
                                    .query("curfew_orders_oldest_pending_seconds")
                                    .size()
                            == 1);
            eventually()
                    .until(() -> prometheus.query("ALERTS").size() == 1
                            && prometheus.query("ALERTS{service='orders'}").isEmpty());
            assertThat(prometheus.query("ALERTS{alertname='ShopServiceMissing', service='payments'}"))
                    .hasSize(1);
        }
    }

    /** Over a thousand reads, of which enough are slow to set the p99. */
    private void readLamps() {
        Http.Request read = customer.orders().get("/items/lamp");
        try (var load = new Load(4, () -> read)) {
            load.awaitMore(1000, "200");
            int slowOnes = load.results().get("200") / 25;
            try (var slow = CLUSTER.ordersDatabase.slow("items", Duration.ofMillis(150))) {
                load.awaitMore(slowOnes, "200");
            }
        }
    }

    private static JsonNode timeouts(Service pod) {
        return pod.management().get("/q/timeouts").send().expect(200).json().path("get-item");
    }

    private static double suggestedMs(JsonNode timeouts) {
        String line = timeouts.path("suggestion").asText();
        assertThat(line).matches("curfew\\.operations\\.get-item\\.p99=\\d+ms");
        return Double.parseDouble(line.replaceAll(".*=|ms", ""));
    }

    /** The path to each span under a parent. None may have more time than its parent. */
    private static List<String> tree(String trace, String parent, long parentBudgetMs) {
        var paths = new ArrayList<String>();
        for (Span span : SPANS) {
            if (span.traceId().equals(trace) && span.parentId().equals(parent)) {
                assertThat(span.budgetMs()).as(span.name()).isBetween(1L, parentBudgetMs);
                String step = span.service() + ":" + span.name();
                paths.add(step);
                tree(trace, span.id(), span.budgetMs()).forEach(rest -> paths.add(step + " > " + rest));
            }
        }
        return paths;
    }
}
