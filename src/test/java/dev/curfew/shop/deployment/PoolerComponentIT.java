package dev.curfew.shop.deployment;

import static dev.curfew.testing.Patience.eventually;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.curfew.shop.operations.Manifests;
import dev.curfew.testing.Child;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.TestDatabase;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs both pods of the kustomize component from its command and settings. Only addresses and paths change. */
class PoolerComponentIT {
    private final TestDatabase database = Postgres.sharedDatabase();
    private final List<Integer> ports = List.of(Scratch.port(), Scratch.port());

    @Test
    void aCancelThatReachesTheOtherPodStillStopsItsStatement() throws IOException {
        assumeTrue(System.getenv("PGBOUNCER") != null, "PGBOUNCER names no version that knows peers");
        try (var first = pod(0);
                var second = pod(1);
                var service = new TcpProxy("127.0.0.1", ports.get(0));
                var shop = Checks.shopOn(database)
                        .set(Checks.URL, "postgresql://127.0.0.1:" + service.port() + "/orders")
                        .set("curfew.db.migration-url", database.url())
                        .start()) {
            eventually().until(() -> shop.metric("curfew_db_connections", "state=\"idle\"") == 4);
            service.retarget(ports.get(1));
            Checks.sellsAndCancels(shop, database);
        }
    }

    private Child pod(int ordinal) throws IOException {
        Path root = Scratch.folder("pod");
        Path secret = Files.createDirectory(root.resolve("secret"));
        Files.writeString(
                secret.resolve("databases.ini"),
                "orders = host=%s port=%s dbname=%s".formatted(database.host(), database.port(), database.name()));
        Files.writeString(secret.resolve("users.txt"), "\"%s\" \"%s\"".formatted(database.user(), database.password()));
        Files.writeString(
                Files.createDirectory(root.resolve("config")).resolve("pgbouncer.ini"),
                relocate(Parts.read(Path.of("k8s/components/pgbouncer/pgbouncer.ini")), root)
                        .replace("pgbouncer-0.pgbouncer-peers port=6432", "127.0.0.1 port=" + ports.get(0))
                        .replace("pgbouncer-1.pgbouncer-peers port=6432", "127.0.0.1 port=" + ports.get(1))
                        .replace("listen_addr = *", "listen_addr = 127.0.0.1")
                        .replace("listen_port = 6432", "listen_port = " + ports.get(ordinal)));
        var container = Manifests.named(StatefulSet.class, "pgbouncer")
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .get(0);
        var command = new ProcessBuilder(Child.notAsRoot(container.getCommand().stream()
                .map(word -> relocate(word, root))
                .toArray(String[]::new)));
        command.environment().put("POD", "pgbouncer-" + ordinal);
        command.environment()
                .put("PATH", Path.of(System.getenv("PGBOUNCER")).getParent() + ":" + System.getenv("PATH"));
        var pod = new Child(command);
        pod.await(() -> pod.log().contains("process up"));
        return pod;
    }

    private static String relocate(String text, Path root) {
        return text.replaceAll("/tmp/|/etc/pgbouncer/", root + "/");
    }
}
