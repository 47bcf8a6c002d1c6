package dev.curfew.policy.database;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgConnectOptions;
import jakarta.inject.Singleton;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Migrates at start: everything in the folders of {@code curfew.db.migrations}. Replicas
 * that start together take turns, and one that meets a lock steps back and tries again.
 */
@Singleton
public final class Migrations {
    /** For everything together. The startup probe in {@code k8s/base} allows a little more. */
    public static final Duration LIMIT = Duration.ofMinutes(10);

    private static final Logger LOG = Logger.getLogger(Migrations.class);
    private static final long PAUSE_MS = 1000;

    /** They would log an error for each try that meets a lock. A real failure is reported by the start. */
    private static final List<java.util.logging.Logger> NOISY = Stream.of(
                    "org.flywaydb.core.internal.command.DbMigrate",
                    "org.flywaydb.database.postgresql.PostgreSQLAdvisoryLockTemplate")
            .map(java.util.logging.Logger::getLogger)
            .toList();

    /** No row unless the tables are only in public. Each is moved singly, as an ordinary role may not own that schema. */
    private static final String MOVE_FROM_PUBLIC = """
            SELECT format('CREATE SCHEMA IF NOT EXISTS %s; %s', target, string_agg(format('ALTER %s SET SCHEMA %s;', thing, target), ' '))
            FROM quote_ident(?) target, (
                SELECT format('TABLE public.%I', tablename) FROM pg_tables WHERE schemaname = 'public' AND tableowner = current_user
                UNION ALL
                SELECT format('ROUTINE public.%I(%s)', proname, oidvectortypes(proargtypes)) FROM pg_proc
                WHERE pronamespace = to_regnamespace('public') AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')
                    AND pg_get_userbyid(proowner) = current_user) own (thing)
            WHERE EXISTS (SELECT FROM pg_tables WHERE schemaname = 'public' AND tablename = 'idempotency_keys' AND tableowner = current_user)
                AND to_regclass(target || '.idempotency_keys') IS NULL
            GROUP BY target""";

    private final Vertx vertx;
    private final DatabaseSettings settings;

    Migrations(Vertx vertx, DatabaseSettings settings) {
        this.vertx = vertx;
        this.settings = settings;
    }

    void run(DatabaseUrl url, List<PgConnectOptions> servers) {

        PGSimpleDataSource jdbc = jdbc(servers);
        boolean pooled;
        try (Connection connection = jdbc.getConnection();
                Statement sql = connection.createStatement()) {
            // A pooler greets with a process id of its own making.
            pooled = !holds(
                    sql,
                    "pg_backend_pid() = "
                            + connection.unwrap(PGConnection.class).getBackendPID());
            if (url.searchPath().isPresent()
                    && !holds(sql, "source = 'client' FROM pg_settings WHERE name = 'search_path'")) {
                throw new ConfigurationException(
                        url
                                + " names a schema, which a pooler has dropped. Use ALTER ROLE … SET search_path in its place.");
            }
            if (url.schema().isPresent()) {
                refuseTablesLeftInPublic(connection, url.schema().get());
            }
        } catch (SQLException e) {
            throw new ConfigurationException("Cannot use the database at " + url + ": " + e.getMessage(), e);
        }
        long endNanos = System.nanoTime() + LIMIT.toNanos();
        Flyway flyway = Flyway.configure()
                .dataSource(jdbc)
                .defaultSchema(url.schema().orElse(null))
                .locations(settings.migrations().toArray(String[]::new))
                // A folder may be added later or left out again, and an old replica may start beside a new one.
                .outOfOrder(true)
                .ignoreMigrationPatterns("*:missing", "*:future")
                .baselineOnMigrate(true)
                .baselineVersion("0")
                .validateMigrationNaming(true)
                // CREATE INDEX CONCURRENTLY would wait for the transaction that holds the lock. A pooler allows no
                // other kind.
                .configuration(Map.of("flyway.postgresql.transactional.lock", Boolean.toString(pooled)))
                .lockRetryCount(0)
                .callbacks(new MigrationGuard(pooled, endNanos))
                .load();
        NOISY.forEach(log -> log.setLevel(java.util.logging.Level.OFF));
        for (int tries = 1; ; tries++) {
            try {
                LOG.info("Applied " + flyway.migrate().migrationsExecuted + " migrations");
                return;
            } catch (FlywayException e) {
                if (!isLockedOut(e) || System.nanoTime() - endNanos > 0) {
                    throw e;
                }
                if (tries % 10 == 1) {
                    LOG.info("The migration waits for a lock, or for another replica's");
                }
                LockSupport.parkNanos(MILLISECONDS.toNanos(PAUSE_MS));
            }
        }
    }

    /** Flyway takes no lock for its first look, and may see the history that another replica is making as foreign tables. */
    private static boolean isLockedOut(@Nullable Throwable failure) {
        return failure != null
                && ((failure instanceof SQLException sql
                                && String.valueOf(sql.getSQLState()).matches("55P03|40P01"))
                        || String.valueOf(failure.getMessage())
                                .matches("(?s)(Number of retries exceeded|Unable to baseline schema history).*")
                        || isLockedOut(failure.getCause()));
    }

    /** Release 1.0.0 ignored {@code currentSchema}. Starting afresh would hide all that it has stored. */
    private static void refuseTablesLeftInPublic(Connection connection, String schema) throws SQLException {
        try (PreparedStatement sql = connection.prepareStatement(MOVE_FROM_PUBLIC)) {
            sql.setString(1, schema);
            ResultSet advice = sql.executeQuery();
            if (advice.next()) {
                throw new ConfigurationException(DatabaseSecrets.URL + " names the schema " + schema
                        + ", but the tables are in public. Leave the schema out, or stop every replica and, but for any that are not Curfew's, move them: "
                        + advice.getString(1));
            }
        }
    }

    private static boolean holds(Statement sql, String condition) throws SQLException {
        try (ResultSet row = sql.executeQuery("SELECT " + condition)) {
            return row.next() && row.getBoolean(1);
        }
    }

    private PGSimpleDataSource jdbc(List<PgConnectOptions> servers) {
        PgConnectOptions options = servers.get(0);
        var jdbc = new PGSimpleDataSource();
        jdbc.setServerNames(servers.stream()
                .map(PgConnectOptions::getHost)
                .map(host -> host.contains(":") ? "[" + host + "]" : host)
                .toArray(String[]::new));
        jdbc.setPortNumbers(servers.stream().mapToInt(PgConnectOptions::getPort).toArray());
        jdbc.setTargetServerType(servers.size() > 1 ? "primary" : "any");
        jdbc.setDatabaseName(options.getDatabase());
        jdbc.setUser(options.getUser());
        jdbc.setPassword(options.getPassword());
        jdbc.setCurrentSchema(options.getProperties().get("search_path"));
        jdbc.setOptions(options.getProperties().get("options"));
        jdbc.setApplicationName("curfew migrations");
        jdbc.setConnectTimeout(options.getConnectTimeout() / 1000);
        jdbc.setSslResponseTimeout(options.getConnectTimeout());
        jdbc.setLoginTimeout(10 + servers.size() * options.getConnectTimeout() / 1000);
        jdbc.setSocketTimeout((int) LIMIT.toSeconds() + 10);
        jdbc.setPrepareThreshold(0); // Not every pooler knows named statements.
        jdbc.setSslMode(options.getSslMode().value);
        try {
            MigrationTls.follow(vertx, options);
        } catch (Exception e) {
            throw new ConfigurationException("Cannot read the database's certificates: " + e.getMessage(), e);
        }
        jdbc.setSslfactory(MigrationTls.class.getName());
        return jdbc;
    }
}
