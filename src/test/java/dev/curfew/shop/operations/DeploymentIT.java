package dev.curfew.shop.operations;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Http;
import dev.curfew.testing.Load;
import dev.curfew.testing.Service;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The two services, started from exactly the environment that the manifests give them. */
@Tag("slow")
class DeploymentIT {
    @AutoClose
    private static final Cluster CLUSTER = new Cluster(Map.of("CURFEW_DEADLINE_P99", "650ms"));

    private final Customer customer = Customer.funded(CLUSTER.orders.http(), CLUSTER.payments.http());

    @Test
    void eachDeploymentServesItsOwnHalfWithItsPoolAndProbes() {
        assertProbesPass();
        customer.orders().get("/accounts/customer").send().expect(404, "not-found");
        customer.orders().via(CLUSTER.payments.port()).get("/items/lamp").send().expect(404, "not-found");
        int pool = Integer.parseInt(Manifests.configMap("settings").get("QUARKUS_DATASOURCE_REACTIVE_MAX_SIZE"));
        eventually()
                .untilAsserted(() ->
                        assertThat(CLUSTER.ordersDatabase.backends("true")).hasSize(pool));
        assertThat(CLUSTER.orders.log() + CLUSTER.payments.log()).doesNotContain("Unrecognized configuration");
    }

    @Test
    void aVariableSetsTheDefaultP99() {
        assertThat(CLUSTER.orders
                        .management()
                        .get("/q/timeouts")
                        .send()
                        .json()
                        .at("/get-item/limitMs")
                        .asInt())
                .isEqualTo(1970);
    }

    @Test
    void probesPassDuringOverload() {
        try (var slow = CLUSTER.ordersDatabase.slow("items", Duration.ofMillis(200));
                var load =
                        new Load(60, () -> customer.orders().get("/items/lamp").timeoutMs(500))) {
            for (int i = 0; i < 3; i++) {
                load.awaitMore(20, "503 overloaded");
                assertProbesPass();
            }
        }
    }

    @Test
    void probesPassDuringADatabaseOutage() {
        CLUSTER.postgres.crash();
        try (var load = new Load(2, customer::order)) {
            load.awaitMore(20, "503 database-unavailable");
            assertProbesPass();
        } finally {
            CLUSTER.postgres.start();
        }
        Customer.insist(customer.order());
    }

    @Test
    void serviceTokensRotateWithoutAFailedRequest() {
        String next = "second-service-token-of-32-characters";
        try (var load = new Load(2, customer::order)) {
            CLUSTER.setServiceTokens("accept", Cluster.SERVICE_TOKEN + "\n" + next + "\n");
            awaitStatusFor(next, 404);
            // Nothing shows from outside which token orders sends, so this step takes the 5 s that are promised.
            CLUSTER.setServiceTokens("send", next + "\n");
            eventually().pollDelay(Duration.ofSeconds(5)).untilAsserted(() -> load.awaitMore(1, "201"));
            CLUSTER.setServiceTokens("accept", next + "\n");
            awaitStatusFor(Cluster.SERVICE_TOKEN, 401);
            load.awaitMore(20, "201");
            assertThat(load.results()).containsOnlyKeys("201");
        }
        assertThat(CLUSTER.orders.log() + CLUSTER.payments.log()).doesNotContain(next, Cluster.SERVICE_TOKEN);
    }

    private static void awaitStatusFor(String token, int status) {
        Http.Request request = CLUSTER.payments.http().as(token).get("/charges/unseen");
        eventually().untilAsserted(() -> request.send().expect(status));
    }

    private static void assertProbesPass() {
        Map.of("orders", CLUSTER.orders, "payments", CLUSTER.payments).forEach(DeploymentIT::assertProbesPass);
    }

    private static void assertProbesPass(String name, Service pod) {
        var container = Cluster.container(Manifests.named(Deployment.class, name));
        for (Probe probe :
                List.of(container.getStartupProbe(), container.getLivenessProbe(), container.getReadinessProbe())) {
            assertThat(probe.getHttpGet().getPort().getStrVal()).isEqualTo("management");
            pod.management().get(probe.getHttpGet().getPath()).send().expect(200);
        }
    }
}
