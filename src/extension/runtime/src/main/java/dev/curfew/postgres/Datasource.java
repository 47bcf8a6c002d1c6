package dev.curfew.postgres;

import io.quarkus.reactive.pg.client.PgPoolCreator;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.SslMode;
import io.vertx.pgclient.spi.PgDriver;
import io.vertx.sqlclient.Pool;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Objects;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** Takes the connection settings from Quarkus as it builds its pool, and leaves it a pool that lends nothing. */
@Singleton
final class Datasource implements PgPoolCreator {
    private static final String URL = "quarkus.datasource.reactive.url";

    private final Config config;
    private @Nullable Input input;

    Datasource(Config config) {
        this.config = config;
    }

    @Override
    public Pool create(Input settings) {
        input = settings;
        return PgDriver.INSTANCE.createPool(
                settings.vertx(),
                () -> io.vertx.core.Future.failedFuture(
                        "The raw pool knows no deadline. Inject " + Database.class.getName()),
                settings.poolOptions());
    }

    int size() {
        return input().poolOptions().getMaxSize();
    }

    PgConnectOptions options() {
        List<PgConnectOptions> urls = input().pgConnectOptionsList();
        if (urls.size() > 1) {
            throw new ConfigurationException(URL + " must be one URL, which leads to the primary.");
        }
        var options = new PgConnectOptions(urls.get(0)).setReconnectAttempts(0);
        // PgBouncer refuses this startup parameter, and PostgreSQL 12 made it needless.
        options.getProperties().remove("extra_float_digits");
        options.getProperties().replace("application_name", "vertx-pg-client", "curfew");
        if (options.getSslMode() == SslMode.VERIFY_FULL) {
            options.setHostnameVerificationAlgorithm("HTTPS");
        }
        return options;
    }

    private Input input() {
        if (config.getOptionalValue(URL, String.class).isEmpty()) {
            throw new ConfigurationException(URL + " is not set. It looks like postgresql://host:5432/database.");
        }
        if (input == null) {
            CDI.current().select(Pool.class).get().size(); // Makes Quarkus call create.
        }
        return Objects.requireNonNull(input);
    }
}
