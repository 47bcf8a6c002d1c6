package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Child;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Programs;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class ManagedPostgresIT {
    private static final String STORE_PASSWORD = "throwaway";

    @Test
    void queriesMigrationsAndCancelsAllUseVerifiedTls() throws Exception {
        Path tls = certificateForLocalhost();
        Path onlyTls = Scratch.file("pg_hba.conf", "hostssl all all all scram-sha-256");
        try (var server = Postgres.embedded(
                        "ssl=on",
                        "ssl_cert_file=" + tls.resolve("cert"),
                        "ssl_key_file=" + tls.resolve("key"),
                        "hba_file=" + onlyTls);
                var network = new TcpProxy("127.0.0.1", server.port())) {
            // PostgreSQL takes a cancel in plain text even when it demands TLS, so the network has to refuse it.
            network.rule((link, toServer, chunk) -> {
                if (TcpProxy.isCancel(chunk)) {
                    link.cut();
                }
            });
            TestDatabase database = server.newDatabase();
            String url = database.through(network.port()).url() + "?sslmode=verify-full";
            try (var service = Shop.patient(Service.on(database))
                    .set("quarkus.datasource.reactive.trust-certificate-pem", true)
                    .set("quarkus.datasource.reactive.trust-certificate-pem.certs", tls.resolve("cert"))) {
                assertThat(service.set("quarkus.datasource.reactive.url", url).failedStart())
                        .containsIgnoringCase("hostname");
                assertThat(database.column("SELECT to_regclass('items')")).containsExactly("null");

                service.set("quarkus.datasource.reactive.url", url.replace("127.0.0.1", "localhost"))
                        .start();
                assertOrdersAndStopsWork(service, database);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"session", "transaction"})
    void behindPgBouncerWorkStillStops(String mode) {
        TestDatabase database = Postgres.sharedDatabase();
        int port = Scratch.port();
        try (var pooler = pgBouncer(database, port, mode);
                var service = Shop.patient(Service.on(database.through(port))).start()) {
            assertOrdersAndStopsWork(service, database);
        }
    }

    @Test
    void aUrlAsAConsolePrintsItWorksWithTlsAndItsPasswordIsNeverLogged() throws Exception {
        Path tls = certificateForLocalhost();
        try (var server = Postgres.embedded(
                "fsync=off", "ssl=on", "ssl_cert_file=" + tls.resolve("cert"), "ssl_key_file=" + tls.resolve("key"))) {
            server.superuser().execute("CREATE ROLE app LOGIN PASSWORD 'hunter+2'");
            server.superuser().execute("CREATE DATABASE shop OWNER app");
            String address = "localhost:" + server.port() + "/shop";
            for (String url : List.of(
                    "postgresql://app:hunter+2@" + address + "?ssl=true",
                    "jdbc:postgresql://" + address + "?user=app&password=hunter%2B2&sslrootcert="
                            + tls.resolve("cert"))) {
                try (var service = onUrl(server, url).start()) {
                    assertThat(
                                    server.superuser()
                                            .column(
                                                    "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = 'app'"))
                            .containsExactly("true");
                    assertThat(service.log()).doesNotContain("hunter");
                }
            }
            assertThat(onUrl(server, "postgresql://app:hunter/2@" + address).failedStart())
                    .contains("quarkus.datasource.reactive.url")
                    .doesNotContain("hunter");
        }
    }

    private static Service onUrl(Postgres server, String url) {
        return Service.on(server.superuser())
                .unset("quarkus.datasource.username")
                .unset("quarkus.datasource.password")
                .unset("quarkus.datasource.reactive.url")
                .env(Map.of("QUARKUS_DATASOURCE_REACTIVE_URL", url));
    }

    @Test
    void replicasThatStartTogetherMigrateOnce() {
        TestDatabase database = Postgres.sharedDatabase();
        try (var first = Service.on(database);
                var second = Service.on(database)) {
            // An uncommitted table of the same name holds up the first migration until both replicas are at it.
            try (var gate = database.hold("CREATE TABLE idempotency_keys ()")) {
                Stream.of(first, second).forEach(Service::launch);
                Stream.of(first, second)
                        .forEach(replica ->
                                replica.process().await(() -> replica.log().contains("The migration waits")));
            }
            Stream.of(first, second).forEach(Service::awaitReady);

            assertThat(database.column("SELECT version FROM flyway_schema_history WHERE success"))
                    .hasSizeGreaterThanOrEqualTo(3)
                    .doesNotHaveDuplicates();
            eventually().until(() -> database.backends("true").size() == 8);
        }
    }

    /** A hang-up ends a statement and keeps its connection, and a frozen process leaves it to Postgres. */
    private static void assertOrdersAndStopsWork(Service service, TestDatabase database) {
        var sale = new Sale(Shop.inOneProcess(service, database));
        sale.order().send().expect(201);
        try (var lock = database.hold("LOCK items")) {
            try (Wire caller = sale.order(1, "hung-up").open()) {
                eventually().until(() -> database.stalled() == 1);
            }
            eventually()
                    .until(() ->
                            database.stalled() == 0 && service.metric("curfew_db_connections", "state=\"idle\"") == 4);
            assertThat(service.metric("curfew_db_cancels_unconfirmed_total")).isZero();

            try (Wire caller = sale.order(1, "frozen").timeoutMs(2000).open()) {
                eventually().until(() -> database.stalled() == 1);
                service.process().signal("STOP");
                eventually().until(() -> database.stalled() == 0);
            }
        }
        assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
    }

    private static Child pgBouncer(TestDatabase database, int port, String mode) {
        Path users = Scratch.file("users", "\"%s\" \"%s\"\n".formatted(database.user(), database.password()));
        Path settings =
                Scratch.file("pgbouncer.ini", """
                [databases]
                * = host=%s port=%d
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = scram-sha-256
                auth_file = %s
                pool_mode = %s
                """.formatted(database.host(), database.port(), port, users, mode));
        var pooler = new Child(new ProcessBuilder(Child.notAsRoot(Programs.require("pgbouncer"), settings.toString())));
        pooler.await(() -> pooler.log().contains("process up"));
        return pooler;
    }

    /** A folder with a self-signed {@code cert} and its {@code key}. */
    private static Path certificateForLocalhost() throws Exception {
        Path folder = Scratch.folder("tls");
        Path store = folder.resolve("store");
        Child.run(List.of(
                System.getProperty("java.home") + "/bin/keytool",
                "-genkeypair",
                "-keyalg",
                "RSA",
                "-alias",
                "server",
                "-dname",
                "CN=localhost",
                "-ext",
                "SAN=dns:localhost",
                "-keystore",
                store.toString(),
                "-storepass",
                STORE_PASSWORD));
        var keys = KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray());
        writePem(
                folder.resolve("cert"),
                "CERTIFICATE",
                keys.getCertificate("server").getEncoded());
        writePem(
                folder.resolve("key"),
                "PRIVATE KEY",
                keys.getKey("server", STORE_PASSWORD.toCharArray()).getEncoded());
        return folder;
    }

    private static void writePem(Path file, String label, byte[] content) throws IOException {
        Files.writeString(
                file,
                "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                        .formatted(label, Base64.getMimeEncoder().encodeToString(content)));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    }
}
