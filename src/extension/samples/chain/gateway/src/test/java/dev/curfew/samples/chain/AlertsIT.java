package dev.curfew.samples.chain;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Child;
import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.Load;
import dev.curfew.testing.Prometheus;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The rules and the dashboard as they ship, on a real Prometheus. Only their times are shortened, from minutes to seconds. */
class AlertsIT {
    private static final Path ROOT = Path.of("../../../../..");
    private static final Path MONITORING = ROOT.resolve("k8s/components/monitoring");

    @AutoClose
    private final Chain chain = new Chain("");

    @AutoClose
    private final TcpProxy toDatabase = new TcpProxy(chain.db);

    @AutoClose
    private final HttpProxy toOrders = new HttpProxy(chain.orders.port());

    @AutoClose
    private Prometheus prometheus;

    private final Set<String> fired = new TreeSet<>();

    private Http.Request viaGateway() {
        return chain.gateway.http().get("/orders/first");
    }

    private Http.Request atOrders() {
        return chain.orders.http().get("/purchases/first/plain");
    }

    private void awaitAlert(String name, String job) {
        eventually()
                .atMost(Duration.ofMinutes(1))
                .alias(name)
                .until(() -> !prometheus
                        .query("ALERTS{alertname='" + name + "', job='" + job + "', alertstate='firing'}")
                        .isEmpty());
        fired.add(name);
    }

    private String suggest(String... options) {
        return Child.run(
                Stream.concat(Stream.of(ROOT.resolve("k8s/suggest").toString(), prometheus.url()), Stream.of(options))
                        .toList());
    }

    @Test
    void noneFiresInHealthEachFiresInItsFailureAndEveryPanelHasData() throws IOException {
        String rules = Files.readString(MONITORING.resolve("alerts.yaml")).replaceFirst("(?s).*\nspec:\n", "");
        chain.orders
                .set(
                        "quarkus.datasource.jdbc.url",
                        "jdbc:" + chain.db.through(toDatabase.port()).url() + "?sslmode=disable")
                .set("quarkus.datasource.jdbc.max-size", 4)
                .set("curfew.idempotency.give-up-after", "1d");
        chain.gateway
                .set("next", toOrders.url())
                .set("curfew.downstream.orders.max-attempts", 3)
                .set("curfew.downstream.orders.base-delay", "5ms");
        chain.start();
        String hastened = rules.replace("for: 2m", "for: 10s") // A busy service misses some scrapes, and is not down.
                .replaceAll("for: \\d+m", "for: 2s")
                .replaceAll("\\[\\d+m]", "[4s]");
        prometheus = new Prometheus(
                Scratch.file("rules.yaml", hastened),
                "/q/metrics",
                Map.of("job: gateway", chain.gateway, "job: orders", chain.orders, "job: inventory", chain.inventory));
        eventually().until(() -> prometheus.query("up == 1").size() == 3);

        beHealthy();
        assertThat(prometheus.hasEverHad("ALERTS{alertstate='firing'}")).isFalse();
        assertSuggestions();
        failAtTheDatabase();
        failBetweenServices();

        assertThat(fired)
                .containsExactlyInAnyOrderElementsOf(Pattern.compile("alert: (\\w+)")
                        .matcher(rules)
                        .results()
                        .map(found -> found.group(1))
                        .toList());
        assertThat(Answer.parse(Files.readString(MONITORING.resolve("dashboard.json")))
                        .findValuesAsText("expr"))
                .isNotEmpty()
                .allMatch(query -> prometheus.hasEverHad(
                        query.replace("$__rate_interval", "4s").replaceAll("\\$(namespace|job|service)", ".*")));
    }

    /** First with no limit at all, and throughout with callers whose budgets are spent. */
    private void beHealthy() {
        try (var orders = new Load(1, this::viaGateway);
                var reads = new Load(1, this::atOrders);
                var hasty = new Load(1, () -> viaGateway().timeoutMs(40));
                var replays = new Load(
                        1,
                        () -> chain.orders
                                .http()
                                .request("POST", "/refunds?status=201")
                                .key("again"))) {
            eventually().pollDelay(Duration.ofSeconds(5)).until(() -> true);
            chain.tune(chain.gateway, "curfew.mode=observe", "curfew.deadline.limit=20s");
            chain.tune(chain.orders, "curfew.deadline.p99=5s");
            reads.awaitMore(1200, "200");
        }
    }

    private void assertSuggestions() {
        eventually()
                .untilAsserted(() -> assertThat(suggest("--window", "5m"))
                        .contains("# orders\n", "purchase-touch: 0 of 1000 samples")
                        .containsPattern("\ncurfew.operations.purchase-exists.p99=\\d{2,3}ms\n"));
        assertThat(suggest("--diff", "--match", "job=\"orders\""))
                .doesNotContain("gateway")
                .contains("-curfew.operations.purchase-exists.p99=5000ms\n+curfew.operations.purchase-exists.p99=");
    }

    private void failAtTheDatabase() {
        chain.orders
                .http()
                .request("POST", "/refunds?status=503")
                .key("stuck")
                .send()
                .expect(503);
        chain.db.execute("UPDATE idempotency_keys SET begun_at = now() - interval '1 hour' WHERE status IS NULL");
        try (var slow = chain.db.slow("purchase", Duration.ofMillis(100));
                var tooMany = new Load(60, () -> atOrders().timeoutMs(400))) {
            awaitAlert("CurfewOverloaded", "orders");
        }
        awaitAlert("CurfewKeysStuck", "orders");
        try (var slow = chain.db.slow("purchase", Duration.ofSeconds(30))) {
            try (var impatient =
                    new Load(2, () -> chain.orders.http().get("/archive/first").timeoutMs(500))) {
                awaitAlert("CurfewFairBudgetsExpiring", "orders");
            }
            chain.tune(chain.orders, "curfew.operations.purchase-get.limit=300ms");
            try (var cutShort = new Load(2, () -> chain.orders.http().get("/purchases/first"))) {
                awaitAlert("CurfewLimitTooTight", "orders");
                awaitAlert("CurfewFailing", "orders");
                eventually()
                        .untilAsserted(() -> assertThat(suggest("--window", "5s"))
                                .contains("curfew.operations.purchase-get.mode=observe"));
                assertThat(prometheus.hasEverHad("ALERTS{alertname='CurfewCancelsUnconfirmed'}"))
                        .isFalse();
            }
            toDatabase.rule((link, toServer, chunk) -> {
                if (TcpProxy.isCancel(chunk)) {
                    link.silence();
                }
            });
            try (var hangUps = new Load(1, this::afterAHangUp)) {
                awaitAlert("CurfewCancelsUnconfirmed", "orders");
            }
            chain.db.terminate(chain.db.backends("wait_event = 'PgSleep'"));
        }
    }

    /** A statement that has only run out of time ends by its own timeout, and needs no cancel. */
    private Http.Request afterAHangUp() {
        try (Wire caller = atOrders().timeoutMs(20_000).open()) {
            LockSupport.parkNanos(700_000_000);
        }
        return atOrders().timeoutMs(0);
    }

    private void failBetweenServices() {
        try (var load = new Load(4, this::viaGateway)) {
            toOrders.rule(call -> call.answer(503, "{\"code\": \"overloaded\"}"));
            awaitAlert("CurfewRetryBudgetSpent", "gateway");
            toOrders.rule(Exchange::drop);
            awaitAlert("CurfewBreakerOpen", "gateway");
        }
        chain.inventory.close();
        awaitAlert("CurfewDown", "inventory");
    }
}
