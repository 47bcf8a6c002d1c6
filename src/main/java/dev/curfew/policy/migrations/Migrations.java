package dev.curfew.postgres;

import dev.curfew.settings.Part;
import io.quarkus.arc.All;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgConnectOptions;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.output.MigrateResult;
import org.jboss.logging.Logger;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Migrates at start: everything under {@code db/migration}, and {@code db/<name>} for each part that is on. Replicas
 * that start together take turns on Flyway's lock.
 */
@Singleton
final class Migrations {
    static final int PRIORITY = 100;

    void migrate(
            @Observes @Priority(PRIORITY) StartupEvent start, Vertx vertx, Datasource datasource, @All List<Part> parts)
            throws Exception {
        PGSimpleDataSource jdbc = jdbc(vertx, datasource.options());
        try {
            PoolerCheck.refuseTransactionMode(jdbc);
        } catch (SQLException e) {
            throw new ConfigurationException(
                    "Cannot use the database at quarkus.datasource.reactive.url: " + e.getMessage(), e);
        }
        Stream<String> folders = parts.stream().filter(Part::on).map(part -> "db/" + part.name());
        MigrateResult result = Flyway.configure()
                .dataSource(jdbc)
                .locations(Stream.concat(Stream.of("db/migration"), folders).toArray(String[]::new))
                // A part may be switched on later or off again, and an old replica may start beside a new one.
                .outOfOrder(true)
                .ignoreMigrationPatterns("*:missing", "*:future")
                .baselineOnMigrate(true)
                .baselineVersion("0")
                .validateMigrationNaming(true)
                .initSql("SET statement_timeout = '10min'")
                .load()
                .migrate();
        Logger.getLogger(Migrations.class).infof("Applied %d migrations", result.migrationsExecuted);
    }

    private static PGSimpleDataSource jdbc(Vertx vertx, PgConnectOptions options) throws Exception {
        var jdbc = new PGSimpleDataSource();
        String host = options.getHost();
        jdbc.setServerNames(new String[] {host.contains(":") ? "[" + host + "]" : host});
        jdbc.setPortNumbers(new int[] {options.getPort()});
        jdbc.setDatabaseName(options.getDatabase());
        jdbc.setUser(options.getUser());
        jdbc.setPassword(options.getPassword());
        jdbc.setCurrentSchema(options.getProperties().get("search_path"));
        jdbc.setOptions(options.getProperties().get("options"));
        jdbc.setApplicationName("curfew migrations");
        jdbc.setLoginTimeout(10);
        jdbc.setSocketTimeout(660);
        jdbc.setSslMode(options.getSslMode().value);
        MigrationTls.follow(vertx, options);
        jdbc.setSslfactory(MigrationTls.class.getName());
        return jdbc;
    }
}
