package dev.curfew.testing.dev;

import static java.util.Objects.requireNonNullElse;

import io.quarkus.runtime.LaunchMode;
import io.smallrye.config.ConfigSourceContext;
import io.smallrye.config.ConfigSourceFactory;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.PropertiesConfigSource;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.postgresql.Driver;

/**
 * Supplies a database and signing keys in dev mode and tests, if {@code curfew-testing.database} and
 * {@code curfew-testing.tokens} ask for them and the settings name none.
 */
public final class DevEnvironment implements ConfigSourceFactory {
    private static final String URL = "quarkus.datasource.reactive.url";

    /** Stands in for that in a service with no reactive client, where Quarkus would warn of an unknown key. */
    static final String SUPPLIED_URL = "curfew-testing.supplied-url";

    private static final String KEY = "mp.jwt.verify.publickey.location";

    @Override
    public Iterable<ConfigSource> getConfigSources(ConfigSourceContext context) {
        if (!LaunchMode.current().isDevOrTest()) {
            return List.of();
        }
        Map<String, String> settings = new HashMap<>();
        Path folder = Path.of(
                        requireNonNullElse(
                                        context.getValue("curfew-testing.folder"),
                                        ConfigValue.builder().build())
                                .getValueOrDefault("target"),
                        LaunchMode.current().isDev() ? "dev" : "test-keys")
                .toAbsolutePath();
        // This runs on every reload, in a new class loader, so only system properties remember anything.
        Properties memory = System.getProperties();
        String url = given(context, URL);
        if (url.isEmpty() && given(context, "curfew-testing.database").equals("true")) {
            url = (String) memory.computeIfAbsent("dev.database.url", first -> DevDatabase.start());
            settings.put(has("io/vertx/pgclient/PgConnection.class") ? URL : SUPPLIED_URL, url);
            if (given(context, "quarkus.datasource.jdbc.url").isEmpty()
                    && has("io/agroal/api/AgroalDataSource.class")) {
                settings.put(
                        "quarkus.datasource.jdbc.url",
                        "jdbc:" + url.replaceFirst("//([^:@]*):?([^@]*)@(.*)", "//$3?user=$1&password=$2"));
            }
        }
        if (given(context, KEY).isEmpty()
                && given(context, "curfew-testing.tokens").equals("true")) {
            String database = url;
            memory.computeIfAbsent("dev.keys.folder", first -> write(folder, database));
            settings.put(KEY, folder.resolve("public-key.json").toString());
            settings.put("mp.jwt.verify.issuer", DevTokens.ISSUER);
        }
        return List.of(new PropertiesConfigSource(settings, "dev environment", 200));
    }

    private static boolean has(String resource) {
        return Thread.currentThread().getContextClassLoader().getResource(resource) != null;
    }

    private static String given(ConfigSourceContext context, String name) {
        var setting = context.getValue(name);
        String value = setting == null ? null : setting.getValue();
        return value == null || value.equals("NONE") ? "" : value;
    }

    private static String write(Path folder, String databaseUrl) {
        try {
            var tokens = new DevTokens();
            Files.createDirectories(folder);
            Files.writeString(folder.resolve("public-key.json"), tokens.publicKey());
            Files.writeString(folder.resolve("env"), """
                    export CUSTOMER_TOKEN=%s
                    export ADMIN_TOKEN=%s
                    export SERVICE_TOKEN=%s
                    export DEV_DATABASE_URL='%s'
                    export DEV_JDBC_DRIVER='%s'
                    """.formatted(
                            tokens.sign("customer"),
                            tokens.sign("admin", "admin"),
                            tokens.sign("service", "service"),
                            databaseUrl,
                            Path.of(Driver.class
                                    .getProtectionDomain()
                                    .getCodeSource()
                                    .getLocation()
                                    .toURI())));
            return folder.toString();
        } catch (IOException | URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
