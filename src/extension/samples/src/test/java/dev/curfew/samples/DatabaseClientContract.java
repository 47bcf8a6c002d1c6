package dev.curfew.samples;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Http;
import dev.curfew.testing.PgBouncer;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every database client must do, through a sample's endpoints, with a pool of two. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class DatabaseClientContract {
    protected final TestDatabase db = Postgres.sharedDatabase();
    protected final TcpProxy network = new TcpProxy(db);
    protected final Service service = sample(db.through(network.port()));

    /** The first part of the endpoints' paths. */
    protected abstract String client();

    protected static Service sample(TestDatabase database) {
        return Service.plain(database)
                .set("curfew.deadline.p99", "20s")
                .set("curfew.deadline.clean-up", "5s")
                .set("quarkus.datasource.reactive.max-size", 2)
                .set("quarkus.datasource.jdbc.max-size", 2);
    }

    protected Service configure(Service sample) {
        return sample;
    }

    protected Http.Request post(String path) {
        return service.http().request("POST", "/" + client() + "/" + path);
    }

    protected Http.Request get(String path) {
        return service.http().get("/" + client() + "/" + path);
    }

    protected boolean has(String name) {
        return db.number("SELECT count(*) FROM note WHERE name = ?", name) > 0;
    }

    private void awaitIdle() {
        eventually().until(() -> db.backends("state <> 'idle'").isEmpty());
    }

    @BeforeAll
    void start() {
        db.execute("ALTER DATABASE " + db.name() + " SET statement_timeout = '50s'");
        configure(service).start();
        post("transaction?name=warm&seconds=0").send().expect(204);
    }

    @AfterAll
    void stop() {
        service.close();
        network.close();
    }

    @AfterEach
    void leavesNothingBehind() {
        network.rule((link, toServer, chunk) -> {});
        awaitIdle();
        assertThat(service.log()).doesNotContain(" ERROR ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"transaction", "insert"})
    void aHangUpAndAnExpiryStopTheStatementAndNothingCommits(String write) {
        try (Wire caller = post(write + "?name=stopped&seconds=90").open()) {
            eventually().until(() -> db.stalled() == 1);
        }
        awaitIdle();
        post(write + "?name=stopped&seconds=90").timeoutMs(500).send().expect(504, "deadline-exceeded");
        awaitIdle();
        assertThat(has("stopped")).isFalse();
    }

    @Test
    void whatFollowsTheStopsFailureIsCleanUpAndMayCommit() {
        try (Wire caller = post("swallow?name=cleaned&seconds=90").open()) {
            eventually().until(() -> db.stalled() == 1);
        }
        eventually().until(() -> has("cleaned"));
    }

    @Test
    void aTransactionWhoseCodeIsBusyRollsBackAndNeverCommits() {
        try (Wire caller = post("pause?name=paused&millis=2000").open()) {
            eventually().until(() -> db.backends("backend_xid IS NOT NULL").size() == 1);
        }
        awaitIdle();
        post("pause?name=paused&millis=1000").timeoutMs(400).send().expect(504, "deadline-exceeded");
        eventually().during(Duration.ofMillis(2200)).until(() -> !has("paused"));
    }

    @Test
    void postgresEndsTheStatementOfAFrozenProcess() {
        var answer = post("transaction?name=frozen&seconds=90").timeoutMs(1500).sendAsync();
        eventually().until(() -> db.stalled() == 1);
        service.process().signal("STOP");
        try {
            eventually().until(() -> db.stalled() == 0);
        } finally {
            service.process().signal("CONT");
        }
        answer.join().expect(504, "deadline-exceeded");
        assertThat(has("frozen")).isFalse();
    }

    @Test
    void aWaiterThatHasGoneNeverRuns() {
        try (Wire first = get("hog").open();
                Wire second = get("other-hog").open()) {
            eventually().until(() -> db.stalled() == 2);
            try (Wire waiter = post("insert?name=waiter&seconds=0").open()) {
                assertThat(post("transaction?name=waiter&seconds=0")
                                .header("X-Request-Criticality", "sheddable") // Nothing is cancelled for it.
                                .timeoutMs(500)
                                .send()
                                .status())
                        .isIn(503, 504);
            }
            assertThat(post("insert?name=waiter&seconds=0")
                            .header("X-Request-Criticality", "sheddable")
                            .timeoutMs(300)
                            .send()
                            .status())
                    .isIn(503, 504);
        }
        post("insert?name=next&seconds=0").send().expect(204);
        assertThat(has("waiter")).isFalse();
    }

    @Test
    void thousandsOfCancelsHarmNoBystanderAndCostNoConnection() {
        try (Wire first = get("hog").open();
                Wire second = get("other-hog").open()) {
            eventually().until(() -> db.stalled() == 2);
        }
        List<String> before = db.backends("true");
        network.rule((link, toServer, chunk) -> LockSupport.parkNanos(TcpProxy.isCancel(chunk) ? 5_000_000 : 0));
        var callers = IntStream.range(0, 4)
                .mapToObj(seed -> CompletableFuture.runAsync(
                        () -> {
                            var random = new Random(seed);
                            for (int i = 0; i < 500; i++) {
                                try (Wire caller = post((seed % 2 == 0 ? "insert" : "transaction")
                                                + "?name=any&seconds=0.02")
                                        .open()) {
                                    LockSupport.parkNanos(random.nextInt(24_000_000));
                                }
                            }
                        },
                        task -> new Thread(task).start()))
                .toList();
        while (!callers.stream().allMatch(CompletableFuture::isDone)) {
            get("sleep?seconds=0.01").send().expect(200);
        }
        callers.forEach(CompletableFuture::join);
        awaitIdle();
        assertThat(db.backends("true")).isEqualTo(before);
        try (Wire first = get("hog").open();
                Wire second = get("other-hog").open()) {
            eventually().until(() -> db.stalled() == 2);
        }
    }

    @Test
    void theDatabasesOwnTimeoutIsNeverRaisedAndIsInForceForWorkLeftBehind() {
        assertThat(get("timeout").send().expect(200).body()).isEqualTo("50s");
        assertThat(get("timeout").timeoutMs(9000).send().expect(200).body()).matches("\\d{4}ms|9s");
        post("later?seconds=2").timeoutMs(1600).send().expect(204);
        eventually().until(() -> has("50s"));
    }

    @Test
    void noCancelEndsACommitsWaitForAStandby() {
        try (var primary = Postgres.embedded("fsync=off")) {
            TestDatabase database = primary.newDatabase();
            try (var other = configure(sample(database)).start()) {
                other.http()
                        .request("POST", "/" + client() + "/insert?name=warm&seconds=0")
                        .send()
                        .expect(204);
                primary.reconfigure("synchronous_standby_names", "absent");
                eventually().pollDelay(Duration.ofSeconds(5)).until(() -> true);
                other.http()
                        .request("POST", "/" + client() + "/insert?name=slow&seconds=90")
                        .timeoutMs(500)
                        .send()
                        .expect(504);
                eventually().until(() -> database.stalled() == 0);
                other.http()
                        .request("POST", "/" + client() + "/insert?name=unsafe&seconds=0")
                        .timeoutMs(2000)
                        .send()
                        .expect(504);
                eventually()
                        .during(Duration.ofSeconds(1))
                        .until(() -> database.backends("wait_event = 'SyncRep'").size() == 1);
                assertThat(database.column("SELECT name FROM note")).containsExactly("warm");
                other.http()
                        .request("POST", "/maintenance/vacuum")
                        .timeoutMs(2000)
                        .send()
                        .expect(204);
            }
        }
    }

    @Test
    void behindAPoolerInTransactionModeWorkStopsAndNoTimeoutIsLeft() {
        TestDatabase database = Postgres.sharedDatabase();
        try (var pooler = PgBouncer.before(database, "transaction", 1);
                var other = configure(sample(pooler.database()))
                        .set("quarkus.datasource.reactive.cache-prepared-statements", false)
                        .set("quarkus.datasource.reactive.postgresql.use-layer7-proxy", true)
                        .set("quarkus.datasource.jdbc.additional-jdbc-properties.prepareThreshold", 0)
                        .start()) {
            for (String write : List.of("insert", "transaction")) {
                other.http()
                        .request("POST", "/" + client() + "/" + write + "?name=kept&seconds=0")
                        .send()
                        .expect(204);
                try (Wire caller = other.http()
                        .request("POST", "/" + client() + "/" + write + "?name=stopped&seconds=90")
                        .open()) {
                    eventually().until(() -> database.stalled() == 1);
                }
                eventually().until(() -> database.stalled() == 0);
            }
            assertThat(pooler.database().column("SHOW statement_timeout")).containsExactly("0");
            assertThat(database.column("SELECT name FROM note")).containsExactly("kept", "kept");
        }
    }
}
