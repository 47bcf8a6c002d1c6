package dev.curfew.samples.bank.chaos;

import dev.curfew.testing.PgBouncer;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The packaged bank and its Postgres, with a PgBouncer in transaction mode between them or without. */
final class Bank implements AutoCloseable {
    /** A payment takes two connections. This leaves some over for stopped work whose caller has moved on. */
    static final int POOL_SIZE = 2 * Load.CALLERS + 4;

    /** Small, or no budget could end between a call and the commit that follows it. */
    static final int MARGIN_MS = 2;

    /** Three times the banks' p99, rounded down. */
    static final Duration LIMIT = Duration.ofSeconds(30);

    private final Postgres postgres = Postgres.embedded("fsync=off");
    private final TestDatabase database = postgres.newDatabase();
    private final Optional<PgBouncer> pooler;
    private final Service service;

    Bank(boolean pooled) {
        Schema.create(database);
        pooler = pooled ? Optional.of(PgBouncer.before(database, "transaction", POOL_SIZE)) : Optional.empty();
        service = Service.plain(pooler.map(PgBouncer::database).orElse(database))
                .set("curfew.deadline.safety-margin", MARGIN_MS + "ms")
                .set("quarkus.http.limits.rst-flood-max-rst-frame-per-window", 1_000_000)
                .set("quarkus.datasource.jdbc.max-size", POOL_SIZE)
                .set("quarkus.datasource.reactive.max-size", POOL_SIZE);
        if (pooled) {
            service.set("bank.behind-pooler", true)
                    .set("quarkus.datasource.jdbc.additional-jdbc-properties.prepareThreshold", 0)
                    .set("quarkus.datasource.reactive.cache-prepared-statements", false)
                    .set("quarkus.datasource.reactive.postgresql.use-layer7-proxy", true);
        }
    }

    Service service() {
        return service;
    }

    /** Never through the pooler. */
    TestDatabase database() {
        return database;
    }

    Optional<PgBouncer> pooler() {
        return pooler;
    }

    void restartPostgres(boolean crash) {
        if (crash) {
            postgres.crash();
        } else {
            postgres.stop();
        }
        postgres.start();
    }

    /** Saves the service's whole log, and returns where, and its last lines without their stack frames. */
    String logTail() {
        String log = service.log();
        var file = Path.of("target", pooler.isPresent() ? "bank-pooled.log" : "bank-direct.log");
        Unchecked.run(() -> Files.writeString(file, log));
        List<String> lines = log.lines()
                .filter(line -> !line.isBlank() && !line.startsWith("\t"))
                .toList();
        return "The end of " + file.toAbsolutePath() + ":\n"
                + String.join("\n", lines.subList(Math.max(0, lines.size() - 30), lines.size()));
    }

    @Override
    public void close() {
        service.close();
        pooler.ifPresent(PgBouncer::close);
        postgres.close();
    }
}
