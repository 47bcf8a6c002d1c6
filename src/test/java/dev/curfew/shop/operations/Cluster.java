package dev.curfew.shop.operations;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Tokens;
import dev.curfew.testing.Unchecked;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs the jar as a kubelet would run the two Deployments: with their variables and volumes, and no other setting. Only
 * addresses change: ports are free ones on loopback, and volumes lie in a temporary folder.
 */
final class Cluster implements AutoCloseable {
    static final String SERVICE_TOKEN = "first-service-token-of-32-characters";

    final Postgres postgres = Postgres.embedded("fsync=off");
    final TestDatabase ordersDatabase = postgres.newDatabase();
    final Service payments;
    final Service orders;

    private final Path root = Scratch.folder("volumes");
    private final Map<String, Map<String, String>> secrets = new HashMap<>();
    private final Map<String, Map<String, String>> configMaps = new HashMap<>();

    /** The variables are what an operator has added to the ConfigMap {@code settings}. */
    Cluster(Map<String, String> variables) {
        secrets.put("orders-database", login(ordersDatabase));
        secrets.put("payments-database", login(postgres.newDatabase()));
        secrets.put("service-tokens", new HashMap<>(Map.of("send", SERVICE_TOKEN, "accept", SERVICE_TOKEN)));
        configMap("settings").replace("CURFEW_DEADLINE_WARM_UP", "1ms");
        configMap("settings").putAll(variables);
        configMap("identity")
                .replace(
                        "MP_JWT_VERIFY_PUBLICKEY_LOCATION",
                        Tokens.TRUSTED.publicKeyFile().toString());
        configMap("identity").replace("MP_JWT_VERIFY_ISSUER", Tokens.ISSUER);
        payments = pod("payments");
        orders = pod("orders");
        Service.startAll(orders, payments);
    }

    static Container container(Deployment deployment) {
        return deployment.getSpec().getTemplate().getSpec().getContainers().get(0);
    }

    void setServiceTokens(String key, String lines) {
        secrets.get("service-tokens").put(key, lines);
        Manifests.all(Deployment.class).forEach(this::mountVolumes);
    }

    void addLiveSetting(String line) {
        configMap("live").merge("live.properties", line + "\n", String::concat);
        Manifests.all(Deployment.class).forEach(this::mountVolumes);
    }

    /** A new pod, not yet started. */
    Service pod(String name) {
        Deployment deployment = Manifests.named(Deployment.class, name);
        mountVolumes(deployment);
        var variables = new HashMap<String, String>();
        container(deployment)
                .getEnvFrom()
                .forEach(source ->
                        variables.putAll(configMap(source.getConfigMapRef().getName())));
        for (var variable : container(deployment).getEnv()) {
            var from = variable.getValueFrom() == null
                    ? null
                    : variable.getValueFrom().getSecretKeyRef();
            variables.put(
                    variable.getName(), from == null ? variable.getValue() : secret(from.getName(), from.getKey()));
        }
        variables.replaceAll((key, value) -> relocate(name, value));
        int port = Scratch.port();
        int managementPort = Scratch.port();
        return Service.bare(port, managementPort)
                .set("quarkus.http.host", "127.0.0.1")
                .set("quarkus.http.port", port)
                .set("quarkus.management.host", "127.0.0.1")
                .set("quarkus.management.port", managementPort)
                .env(variables);
    }

    @Override
    public void close() {
        orders.close();
        payments.close();
        postgres.close();
    }

    private String relocate(String pod, String value) {
        var service = Manifests.named(io.fabric8.kubernetes.api.model.Service.class, "payments");
        if (value.equals(
                "http://payments:" + service.getSpec().getPorts().get(0).getPort())) {
            return "http://127.0.0.1:" + payments.port();
        }
        return value.startsWith("/etc/") ? root.resolve(pod) + value : value;
    }

    private void mountVolumes(Deployment deployment) {
        var files = new HashMap<String, Map<String, String>>();
        deployment.getSpec().getTemplate().getSpec().getVolumes().forEach(v -> files.put(v.getName(), files(v)));
        for (var mount : container(deployment).getVolumeMounts()) {
            Path folder = Path.of(root.resolve(deployment.getMetadata().getName()) + mount.getMountPath());
            files.get(mount.getName()).forEach((name, content) -> publish(folder.resolve(name), content));
        }
    }

    private Map<String, String> files(Volume volume) {
        if (volume.getConfigMap() != null) {
            return configMap(volume.getConfigMap().getName());
        }
        var files = new HashMap<String, String>();
        var secret = volume.getSecret();
        if (secret != null) {
            secret.getItems().forEach(item -> files.put(item.getPath(), secret(secret.getSecretName(), item.getKey())));
        }
        return files;
    }

    /** Like the kubelet, this never writes to a mounted file: it swaps a symbolic link. */
    private static void publish(Path file, String content) {
        Unchecked.run(() -> {
            Path link = Files.createDirectories(file.getParent()).resolve("..next");
            Files.move(Files.createSymbolicLink(link, Scratch.file("content", content)), file, ATOMIC_MOVE);
        });
    }

    private Map<String, String> configMap(String name) {
        return configMaps.computeIfAbsent(name, Manifests::configMap);
    }

    private String secret(String name, String key) {
        return requireNonNull(secrets.getOrDefault(name, Map.of()).get(key), "No such secret: " + name + "/" + key);
    }

    private static Map<String, String> login(TestDatabase database) {
        return Map.of("url", database.url(), "username", database.user(), "password", database.password());
    }
}
