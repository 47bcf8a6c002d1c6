package dev.curfew.policy.database;

import dev.curfew.internal.reactive.ConnectionPools;
import dev.curfew.internal.reactive.ServerSource;
import io.quarkus.datasource.common.runtime.DataSourceUtil;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.common.utils.ConfigSourceUtil;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.SslMode;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;

/** Tells the pool where to connect: to the hosts of the URL in their order, with the password as it is now. */
@Singleton
final class Datasource implements ServerSource {
    private static final Pattern SETTINGS_FILE = Pattern.compile("PropertiesConfigSource\\[source=(file:.*)]");

    private final Vertx vertx;
    private final Config config;
    private final DatabaseSettings settings;
    private final ConnectionPools pools;
    private final Migrations migrations;

    Datasource(Vertx vertx, Config config, DatabaseSettings settings, ConnectionPools pools, Migrations migrations) {
        this.vertx = vertx;
        this.config = config;
        this.settings = settings;
        this.pools = pools;
        this.migrations = migrations;
    }

    /** A process that cannot reach its database never begins to serve. */
    void start(@Observes @Priority(100) StartupEvent start) throws InterruptedException, ExecutionException {
        url();
        try {
            pools.reached().toCompletionStage().toCompletableFuture().get(30, TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            throw new ConfigurationException(
                    "Cannot connect to the database at " + DatabaseSecrets.URL + ". The log says why.");
        }
    }

    /** Migrates first, so that no code meets an old schema, and the pool's connections come after the migration's. */
    @Override
    public Supplier<Future<List<PgConnectOptions>>> servers(PgConnectOptions given) {
        DatabaseUrl url = url();
        List<PgConnectOptions> servers = url.servers(given, config);
        List<PgConnectOptions> current =
                withLogin(servers).toCompletionStage().toCompletableFuture().join();
        settings.migrationUrl()
                .map(text ->
                        DatabaseUrl.parse(DatabaseSecrets.MIGRATION_URL, text).inSchemaOf(url))
                .ifPresentOrElse(
                        direct -> migrations.run(
                                direct,
                                direct.servers(given, config).stream()
                                        .map(server -> server.setUser(direct.get("user")
                                                        .orElse(current.get(0).getUser()))
                                                .setPassword(direct.get("password")
                                                        .orElse(current.get(0).getPassword())))
                                        .toList()),
                        () -> migrations.run(url, current));
        List<PgConnectOptions> ways =
                servers.stream().flatMap(Datasource::eachMode).toList();
        return () -> withLogin(ways);
    }

    private DatabaseUrl url() {
        return DatabaseUrl.parse(
                DatabaseSecrets.URL,
                config.getOptionalValue(DatabaseSecrets.WHOLE_URL, String.class)
                        .orElseThrow(() -> new ConfigurationException(
                                DatabaseSecrets.URL + " is not set. It looks like postgresql://host:5432/database.")));
    }

    /** The client's own fallback leaves the first socket open. */
    private static Stream<PgConnectOptions> eachMode(PgConnectOptions server) {
        return (switch (server.getSslMode()) {
                    case PREFER -> Stream.of(SslMode.REQUIRE, SslMode.DISABLE);
                    case ALLOW -> Stream.of(SslMode.DISABLE, SslMode.REQUIRE);
                    default -> Stream.of(server.getSslMode());
                })
                .map(mode -> new PgConnectOptions(server).setSslMode(mode));
    }

    private Future<List<PgConnectOptions>> withLogin(List<PgConnectOptions> servers) {
        return vertx.executeBlocking(this::passwordInFile, false)
                .map(password -> password.map(now -> servers.stream()
                                .map(server -> new PgConnectOptions(server).setPassword(now))
                                .toList())
                        .orElse(servers))
                .compose(current -> pools.withCredentials(DataSourceUtil.DEFAULT_DATASOURCE_NAME, current));
    }

    /** From its own file, or from the file of settings that it stood in at start. */
    private Optional<String> passwordInFile() throws IOException {
        if (settings.passwordFile().isPresent()) {
            try {
                return Files.readString(settings.passwordFile().get()).lines().findFirst();
            } catch (IOException e) {
                throw new ConfigurationException("curfew.db.password-file cannot be read: " + e);
            }
        }
        var password = config.getConfigValue(DatabaseSecrets.PASSWORD);
        Matcher source = SETTINGS_FILE.matcher(String.valueOf(password.getSourceName()));
        if (!source.matches() || !password.getValue().equals(password.getRawValue())) {
            return Optional.empty();
        }
        Map<String, String> now =
                ConfigSourceUtil.urlToMap(URI.create(source.group(1)).toURL());
        return config.unwrap(SmallRyeConfig.class).getProfiles().stream()
                .map(profile -> now.get("%" + profile + "." + DatabaseSecrets.PASSWORD))
                .filter(Objects::nonNull)
                .findFirst()
                .or(() -> Optional.ofNullable(now.get(DatabaseSecrets.PASSWORD)));
    }
}
