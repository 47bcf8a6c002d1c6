package dev.curfew.shop.deployment;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MigrationsIT {
    private static final String INVALID = "SELECT indexrelid::regclass FROM pg_index WHERE NOT indisvalid";

    @AutoClose
    private static final Postgres SERVER = Postgres.embedded("fsync=off");

    private final TestDatabase database = SERVER.newDatabase();

    /** An open write holds the build up until the second replica is waiting for the first. */
    @Test
    void twoReplicasThatStartTogetherBuildAnIndexConcurrentlyOnce() {
        Path release = Parts.release("CREATE INDEX CONCURRENTLY by_name ON stores (name)");
        database.execute("CREATE TABLE stores (name text)");
        try (var first = Service.on(database).app(release);
                var second = Service.on(database).app(release)) {
            try (var write = database.hold("INSERT INTO stores VALUES ('open')")) {
                first.launch();
                second.launch();
                first.process()
                        .await(() -> database.stalled() == 1
                                && (first.log() + second.log()).contains("The migration waits"));
            }
            first.awaitReady();
            second.awaitReady();
            assertThat(database.column("SELECT success FROM flyway_schema_history WHERE version LIKE '2099%'"))
                    .containsExactly("true");
            assertThat(database.column(INVALID)).isEmpty();
        }
    }

    @Test
    void aBuildThatFailedIsMadeAgainAndSomeoneElsesIsLeftAlone() {
        database.execute(
                "CREATE TABLE stores (name text); INSERT INTO stores VALUES ('twin'), ('twin'); CREATE TABLE notes (body text)");
        var admin =
                new TestDatabase(database.host(), database.port(), database.name(), "postgres", database.password());
        try (var shop = Service.on(database)
                .app(Parts.release("CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS by_name ON stores (name)"))) {
            assertThat(shop.failedStart()).contains("V2099.01.01.1__next.sql", "could not create unique index");
            assertThat(database.column(INVALID)).containsExactly("by_name");
            database.execute("DELETE FROM stores");

            CompletableFuture<Void> theirs;
            try (var write = database.hold("INSERT INTO notes VALUES ('open')")) {
                theirs = CompletableFuture.runAsync(
                        () -> admin.execute("CREATE INDEX CONCURRENTLY theirs ON notes (body)"),
                        work -> new Thread(work).start());
                eventually().until(() -> database.column(INVALID).contains("theirs"));
                shop.launch().process().await(() -> shop.isReady() || database.stalled() == 1);
                assertThat(database.backends("query LIKE 'DROP%theirs'")).isEmpty();
            }
            theirs.join();
            shop.awaitReady();
            assertThat(database.column("SELECT indexrelid::regclass FROM pg_index WHERE indisvalid"))
                    .contains("by_name", "theirs");
        }
    }

    @Test
    void aReplicaThatFreezesInMidMigrationLetsGoOfItsLocks() {
        database.execute("CREATE TABLE stores (name text)");
        try (var shop = Service.on(database)
                .app(Parts.release("ALTER TABLE stores ADD COLUMN town text; SELECT pg_sleep(2)"))) {
            shop.launch()
                    .process()
                    .await(() -> !database.backends("wait_event = 'PgSleep'").isEmpty());
            shop.process().signal("STOP");
            eventually()
                    .until(() ->
                            database.number("SELECT count(*) FROM pg_locks WHERE relation = 'stores'::regclass") == 0);
        }
    }
}
