package dev.curfew.shop.deployment;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.shop.operations.Customer;
import dev.curfew.testing.Child;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PasswordsIT {
    private static final String FIRST = "first$$${pass}";
    private static final String PROVIDER = """
            package vault;

            import java.nio.file.*;
            import java.util.Map;

            @jakarta.inject.Singleton
            public class Vault implements io.quarkus.credentials.CredentialsProvider {
                public Map<String, String> getCredentials(String file) {
                    try {
                        return Map.of(PASSWORD_PROPERTY_NAME, Files.readString(Path.of(file)));
                    } catch (java.io.IOException e) {
                        throw new IllegalStateException(e);
                    }
                }
            }""";

    @AutoClose
    private static final Postgres SERVER = Postgres.embedded("fsync=off");

    private final String role = "role_" + UUID.randomUUID().toString().substring(0, 8);
    private final TestDatabase database = new TestDatabase(
            "127.0.0.1", SERVER.port(), role, "postgres", SERVER.superuser().password());

    @AutoClose
    private final Service shop =
            Checks.shopOn(database).set("quarkus.datasource.username", role).unset("quarkus.datasource.password");

    PasswordsIT() {
        SERVER.superuser().execute("CREATE ROLE " + role + " LOGIN PASSWORD '" + FIRST + "'");
        SERVER.superuser().execute("CREATE DATABASE " + role + " OWNER " + role);
    }

    @Test
    void aPasswordInItsVariableIsTakenAsItStands() {
        Checks.sells(shop.env(Map.of("QUARKUS_DATASOURCE_PASSWORD", FIRST)).start());
    }

    @Test
    void aPasswordFileIsReadForEachNewConnection() throws IOException {
        Path file = Scratch.folder("secret").resolve("password");
        assertThat(shop.env(Map.of("CURFEW_DB_PASSWORD_FILE", file.toString())).failedStart())
                .contains("curfew.db.password-file");
        Files.writeString(file, FIRST + "\n");
        assertRotates(file, "second\n");
    }

    @Test
    void soIsAFileOfSettings() throws IOException {
        database.execute("ALTER ROLE " + role + " PASSWORD 'first'");
        Path file = Scratch.file("database.properties", "quarkus.datasource.password=first\n");
        shop.env(Map.of("QUARKUS_CONFIG_LOCATIONS", file.toString()));
        assertRotates(file, "quarkus.datasource.password=second\n");
    }

    @Test
    void aCredentialsProviderIsAskedForEachNewConnection() throws IOException {
        Path file = Scratch.file("password", FIRST);
        shop.app(shopWithProvider()).set("quarkus.datasource.credentials-provider", file);
        assertRotates(file, "second");
    }

    @Test
    void aMigrationUrlKeepsALoginOfItsOwn() {
        TestDatabase owned = SERVER.newDatabase();
        owned.execute("ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO " + role);
        shop.set(Checks.URL, owned.url())
                .set("curfew.db.password-file", Scratch.file("password", FIRST))
                .set(
                        "curfew.db.migration-url",
                        owned.url() + "?user=" + owned.user() + "&password=" + owned.password());
        Checks.sells(shop.start());
        assertThat(owned.column("SELECT tableowner FROM pg_tables WHERE tablename = 'items'"))
                .containsExactly(owned.user());
    }

    /** The file changes last, as a mounted Secret does. */
    private void assertRotates(Path file, String next) throws IOException {
        Customer customer = Checks.sells(shop.start());
        database.execute("ALTER ROLE " + role + " PASSWORD 'second'");
        customer.order().send().expect(201);
        eventually().until(() -> database.backends("true").size() == 4);
        database.terminate(database.backends("true"));
        eventually().until(() -> shop.log().contains("password authentication failed"));
        Files.writeString(file, next);
        Customer.insist(customer.order());
        assertThat(shop.log()).doesNotContain(FIRST);
    }

    /** Beans are found at build time, so the mutable copy is built again with this one beside it. */
    private static Path shopWithProvider() throws IOException {
        Path app = Parts.copy(Parts.FOLDER.resolve("mutable"));
        Path source = Scratch.file("Vault.java", PROVIDER);
        String tools = System.getProperty("java.home") + "/bin/";
        Child.run(List.of(
                tools + "javac", "-proc:none", "-cp", app + "/lib/main/*:" + app + "/lib/boot/*", source.toString()));
        try (FileSystem jar = FileSystems.newFileSystem(app.resolve("providers/vault.jar"), Map.of("create", true))) {
            Files.createFile(Files.createDirectory(jar.getPath("META-INF")).resolve("beans.xml"));
            Files.copy(
                    source.resolveSibling("Vault.class"),
                    Files.createDirectory(jar.getPath("vault")).resolve("Vault.class"));
        }
        Child.run(List.of(
                tools + "java",
                "-XX:TieredStopAtLevel=1",
                "-Dquarkus.analytics.disabled=true",
                "-Dquarkus.launch.rebuild=true",
                "-Dquarkus.package.output-directory=" + app.getFileName(),
                "-jar",
                app + "/quarkus-run.jar"));
        return app;
    }
}
