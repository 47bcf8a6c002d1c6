package dev.curfew.shop.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Child;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Programs;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that demands TLS and has its certificate from a private authority. */
class TlsIT {
    private static final Path FILES = certificates();

    @AutoClose
    private static final Postgres SERVER = Postgres.embedded(
            "fsync=off",
            "ssl=on",
            "ssl_cert_file=" + FILES.resolve("localhost.pem"),
            "ssl_key_file=" + FILES.resolve("localhost.key"),
            "ssl_ca_file=" + FILES.resolve("ca.pem"),
            "hba_file=" + Scratch.file("hba", "hostssl all certified all cert\nhostssl all all all scram-sha-256"));

    private final TestDatabase database = SERVER.newDatabase();

    @AutoClose
    private final TcpProxy network = new TcpProxy(database);

    @AutoClose
    private final Service shop = Checks.shopOn(database);

    TlsIT() {
        // PostgreSQL takes a cancel in plain text even when it demands TLS, so the network has to refuse it.
        network.rule((link, toServer, chunk) -> {
            if (TcpProxy.isCancel(chunk)) {
                link.reset();
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "?sslmode=require&sslrootcert=", "?sslmode=verify-ca&sslrootcert=FILES/ca.pem"})
    void queriesCancelsAndMigrationsWorkUnderANameThatTheCertificateLacks(String query) {
        Checks.sellsAndCancels(at("127.0.0.1", query).start(), database);
    }

    @Test
    void verifyFullTakesAnAuthorityThatTheJvmTrusts() {
        at("localhost", "?sslmode=verify-full")
                .set("javax.net.ssl.trustStore", FILES.resolve("trusted"))
                .set("javax.net.ssl.trustStorePassword", "throwaway");
        Checks.sellsAndCancels(shop.start(), database);
    }

    @Test
    void aClientCertificateLogsIn() {
        SERVER.superuser().execute("CREATE ROLE certified LOGIN SUPERUSER; ALTER ROLE certified SET role = curfew");
        at(
                        "localhost",
                        "?sslmode=verify-full&sslrootcert=FILES/ca.pem&sslcert=FILES/certified.pem&sslkey=FILES/certified.key")
                .set("quarkus.datasource.username", "certified")
                .unset("quarkus.datasource.password")
                .start();
        Checks.sellsAndCancels(
                shop,
                new TestDatabase(database.host(), database.port(), database.name(), "postgres", database.password()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"?sslmode=verify-full", "?sslmode=require&sslrootcert=FILES/other.pem"})
    void aCertificateFromAnotherAuthorityStopsTheStart(String query) {
        assertThat(at("localhost", query).failedStart()).contains(Checks.URL, "certification path");
        assertThat(database.column("SELECT to_regclass('items')")).containsExactly("null");
    }

    private Service at(String host, String query) {
        return shop.set(
                Checks.URL,
                "postgresql://" + host + ":" + network.port() + "/" + database.name()
                        + query.replace("FILES", FILES.toString()));
    }

    private static Path certificates() {
        Path folder = Scratch.folder("tls");
        Child.run(List.of(
                "sh", "-ec", """
                cd "$0"
                make() { name=$1; shift; "$openssl" req -x509 -newkey rsa:2048 -nodes -subj "/CN=$name" -keyout "$name.key" -out "$name.pem" "$@"; }
                openssl=$1
                make ca
                make other
                for leaf in localhost certified; do
                    make $leaf -CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:$leaf -addext basicConstraints=CA:FALSE
                done
                "$2/bin/keytool" -importcert -noprompt -file ca.pem -keystore trusted -storepass throwaway
                """, folder.toString(), Programs.require("openssl"), System.getProperty("java.home")));
        return folder;
    }
}
