package dev.curfew.shop.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.policy.database.Migrations;
import dev.curfew.testing.Child;
import dev.curfew.testing.Programs;
import io.fabric8.istio.api.networking.v1.VirtualService;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.autoscaling.v2.HorizontalPodAutoscaler;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.openshift.api.model.monitoring.v1.PodMonitor;
import io.fabric8.openshift.api.model.monitoring.v1.PrometheusRule;
import io.fabric8.openshift.api.model.monitoring.v1.Rule;
import io.quarkus.runtime.configuration.DurationConverter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestsTest {
    private static final Map<String, String> APPLICATION =
            Manifests.properties(Manifests.read(Manifests.ROOT.resolve("src/main/resources/application.properties")));

    @Test
    void aMisspeltFieldIsAnError() {
        String misspelt = Manifests.read(Manifests.ROOT.resolve("k8s/base/orders.yaml"))
                .replace("livenessProbe", "livelinessProbe");
        assertThatThrownBy(() -> Manifests.parse(misspelt)).hasMessageContaining("livelinessProbe");
    }

    @Test
    void secretsAreOnlyReferredTo() {
        assertThat(Manifests.all(Secret.class)).isEmpty();
        assertThat(Manifests.all(Deployment.class))
                .allSatisfy(
                        deployment -> assertThat(Cluster.container(deployment).getEnv())
                                .map(EnvVar::getName)
                                .as("a variable could not be rotated")
                                .contains("CURFEW_DB_PASSWORD_FILE")
                                .noneMatch(name -> name.endsWith("PASSWORD")));
    }

    @Test
    void thePoolerTakesEveryPodAtFullScaleAndFitsAStockDatabase() {
        Path folder = Manifests.ROOT.resolve("k8s/components/pgbouncer");
        Map<String, String> pooler = Manifests.properties(Manifests.read(folder.resolve("pgbouncer.ini")));
        List<Integer> pods = Manifests.parse(Manifests.read(folder.resolve("services.yaml"))).stream()
                .filter(HorizontalPodAutoscaler.class::isInstance)
                .map(scaler -> ((HorizontalPodAutoscaler) scaler).getSpec().getMaxReplicas())
                .toList();
        int poolers = Manifests.named(StatefulSet.class, "pgbouncer").getSpec().getReplicas();
        int pool = Integer.parseInt(Manifests.configMap("settings").get("QUARKUS_DATASOURCE_REACTIVE_MAX_SIZE"));

        assertThat(pods).hasSize(2).allMatch(most -> most > 6);
        assertThat(pods.stream().mapToInt(most -> (most + 2) * pool).sum())
                .isLessThan(Integer.parseInt(pooler.get("max_client_conn")));
        assertThat(poolers * pods.size() * Integer.parseInt(pooler.get("default_pool_size")))
                .isLessThan(97);
        assertThat(pooler.keySet())
                .filteredOn(key -> key.matches("\\d+"))
                .as("peers")
                .hasSize(poolers);
    }

    @ParameterizedTest
    @ValueSource(strings = {"production", "trial"})
    void theImageHasTheProjectsVersion(String overlay) {
        String version = Manifests.read(Manifests.ROOT.resolve("pom.xml")).split("</?version>", 3)[1];
        assertThat(Manifests.ROOT.resolve("k8s/overlays/" + overlay + "/kustomization.yaml"))
                .content()
                .contains("newTag: " + version + "}");
    }

    @Test
    void onlyOrdersAndOperatorsReachPayments() {
        Deployment payments = Manifests.named(Deployment.class, "payments");
        var rules = Manifests.all(NetworkPolicy.class).stream()
                .filter(policy -> selects(policy.getSpec().getPodSelector(), payments))
                .flatMap(policy -> policy.getSpec().getIngress().stream())
                .filter(rule -> rule.getPorts().size() != 1
                        || !"management".equals(rule.getPorts().get(0).getPort().getStrVal()))
                .toList();
        // A rule without peers would let everyone in.
        assertThat(rules).allSatisfy(rule -> assertThat(rule.getFrom()).isNotEmpty());
        assertThat(rules.stream().flatMap(rule -> rule.getFrom().stream()))
                .map(peer -> Objects.requireNonNullElse(peer.getNamespaceSelector(), peer.getPodSelector())
                        .getMatchLabels())
                .containsExactly(Map.of("app.kubernetes.io/component", "orders"), Map.of("curfew-operators", "true"));
    }

    @Test
    void theAlertsFireWhenTheyShould() throws Exception {
        Path cases = Manifests.ruleFile().resolveSibling("cases.yaml");
        Files.copy(Manifests.MONITORING.resolve("alerts-test.yaml"), cases);
        assertThat(Child.run(List.of(Programs.require("promtool"), "test", "rules", cases.toString())))
                .contains("SUCCESS");
    }

    @Test
    void everyAlertHasACaseAndARunbookEntry() {
        assertThat(Manifests.all(PrometheusRule.class).stream()
                        .flatMap(file -> file.getSpec().getGroups().get(0).getRules().stream())
                        .map(Rule::getAlert)
                        .filter(Objects::nonNull))
                .isNotEmpty()
                .allSatisfy(alert -> {
                    assertThat(Manifests.MONITORING.resolve("alerts-test.yaml"))
                            .content()
                            .contains("alertname: " + alert);
                    assertThat(Manifests.ROOT.resolve("docs/runbook.md"))
                            .content()
                            .contains("## " + alert + "\n");
                });
    }

    @Nested
    @ParameterizedClass
    @ValueSource(strings = {"orders", "payments"})
    class EachService {
        private final String name;
        private final Deployment deployment;
        private final PodSpec pod;
        private final Container container;

        EachService(String name) {
            this.name = name;
            deployment = Manifests.named(Deployment.class, name);
            pod = deployment.getSpec().getTemplate().getSpec();
            container = Cluster.container(deployment);
        }

        @Test
        void hasTheImageUserAndPortsOfTheApplication() {
            assertThat(container.getImage()).isEqualTo(APPLICATION.get("quarkus.container-image.name"));
            assertThat(pod.getSecurityContext().getRunAsUser()).hasToString(APPLICATION.get("quarkus.jib.user"));
            assertThat(container.getPorts())
                    .map(port -> port.getName() + "=" + port.getContainerPort())
                    .containsExactly(
                            "http=" + APPLICATION.getOrDefault("quarkus.http.port", "8080"),
                            "management=" + APPLICATION.getOrDefault("quarkus.management.port", "9000"));
            var service = Manifests.named(Service.class, name).getSpec();
            assertThat(container.getPorts())
                    .map(ContainerPort::getName)
                    .contains(service.getPorts().get(0).getTargetPort().getStrVal());
        }

        @Test
        void isConfined() {
            assertThat(pod.getSecurityContext().getRunAsNonRoot()).isTrue();
            assertThat(pod.getSecurityContext().getSeccompProfile().getType()).isEqualTo("RuntimeDefault");
            assertThat(container.getSecurityContext().getReadOnlyRootFilesystem())
                    .isTrue();
            assertThat(container.getSecurityContext().getAllowPrivilegeEscalation())
                    .isFalse();
            assertThat(container.getSecurityContext().getCapabilities().getDrop())
                    .containsExactly("ALL");
            assertThat(container.getResources().getLimits()).containsKeys("cpu", "memory");
        }

        @Test
        void isWhatItsSelectorsFind() {
            var labels = Manifests.named(Service.class, name).getSpec().getSelector();
            assertThat(Stream.of(
                            deployment.getSpec().getSelector(),
                            new LabelSelector(List.of(), labels),
                            Manifests.named(PodDisruptionBudget.class, name)
                                    .getSpec()
                                    .getSelector(),
                            pod.getTopologySpreadConstraints().get(0).getLabelSelector(),
                            pod.getTopologySpreadConstraints().get(1).getLabelSelector()))
                    .allSatisfy(selector -> assertThat(Manifests.all(Deployment.class))
                            .filteredOn(candidate -> selects(selector, candidate))
                            .containsExactly(deployment));
            var monitor = Manifests.named(PodMonitor.class, "curfew").getSpec();
            assertThat(selects(monitor.getSelector(), deployment)).isTrue();
        }

        @Test
        void hasAGracePeriodThatCoversTheDrain() {
            Duration drain = duration("quarkus.shutdown.delay").plus(duration("quarkus.shutdown.timeout"));
            assertThat(Duration.ofSeconds(pod.getTerminationGracePeriodSeconds()))
                    .isGreaterThan(drain);
        }

        /** Around the migrations, the JVM starts and the pool has 30 s to connect. */
        @Test
        void isGivenAsLongToStartAsItsMigrationsAre() {
            Probe probe = container.getStartupProbe();
            Duration allowed = Duration.ofSeconds((long) probe.getPeriodSeconds() * probe.getFailureThreshold());
            assertThat(allowed).isBetween(Migrations.LIMIT.plusMinutes(1), Migrations.LIMIT.plusMinutes(2));
            assertThat(Duration.ofSeconds(deployment.getSpec().getProgressDeadlineSeconds()))
                    .isGreaterThan(allowed);
        }

        @Test
        void fitsAStockDatabaseAtFullScaleInMidRollout() {
            var scaler = Manifests.named(HorizontalPodAutoscaler.class, name).getSpec();
            assertThat(scaler.getScaleTargetRef().getName()).isEqualTo(name);
            // Each step waits out a grace period, so only as many pods drain as start.
            assertThat(deployment.getSpec().getMinReadySeconds())
                    .isGreaterThanOrEqualTo(
                            pod.getTerminationGracePeriodSeconds().intValue());
            int surge = deployment
                    .getSpec()
                    .getStrategy()
                    .getRollingUpdate()
                    .getMaxSurge()
                    .getIntVal();
            int pool = Integer.parseInt(Manifests.configMap("settings").get("QUARKUS_DATASOURCE_REACTIVE_MAX_SIZE"));
            assertThat((scaler.getMaxReplicas() + 2 * surge) * pool).isLessThan(97);
        }

        @Test
        void isNotRetriedByTheMesh() {
            var routing = Manifests.named(VirtualService.class, name).getSpec();
            assertThat(routing.getHosts()).containsExactly(name);
            assertThat(routing.getHttp())
                    .map(route -> route.getRetries().getAttempts())
                    .containsExactly(0);
        }
    }

    private static Duration duration(String setting) {
        return DurationConverter.parseDuration(APPLICATION.getOrDefault("%prod." + setting, APPLICATION.get(setting)));
    }

    private static boolean selects(LabelSelector selector, Deployment deployment) {
        var labels = deployment.getSpec().getTemplate().getMetadata().getLabels();
        return labels.entrySet().containsAll(selector.getMatchLabels().entrySet());
    }
}
