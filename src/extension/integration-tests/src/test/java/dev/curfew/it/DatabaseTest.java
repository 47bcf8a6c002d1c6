package dev.curfew.it;

import static dev.curfew.it.Rig.CALLER;
import static dev.curfew.it.Rig.DB;
import static dev.curfew.it.Rig.NETWORK;
import static dev.curfew.it.Rig.POOL;
import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.postgres.Database;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.TcpProxy;
import dev.curfew.testing.Unchecked;
import dev.curfew.testing.Wire;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class DatabaseTest extends RuntimeTest {
    private static final String FOR_EVER = "/probe/hog";

    @Inject
    Database db;

    private static Http.Request post(String path) {
        return CALLER.request("POST", "/probe/" + path);
    }

    private static List<Wire> occupy(int connections) {
        List<Wire> callers = Stream.generate(() -> CALLER.get(FOR_EVER).open())
                .limit(connections)
                .toList();
        eventually().until(() -> Rig.sleeping() == connections);
        return callers;
    }

    @ParameterizedTest
    @ValueSource(strings = {FOR_EVER, "/probe/blocking", "/probe/virtual?seconds=90"})
    void aHangUpStopsTheStatementAndKeepsTheConnection(String path) {
        List<String> before = DB.backends("true");
        try (Wire caller = CALLER.get(path).open()) {
            eventually().until(() -> Rig.sleeping() == 1);
        }
        eventually().until(() -> Rig.sleeping() == 0 && connections("busy") == 0);
        assertThat(DB.backends("true")).containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void statementsFarBeyondTheTypicalMakeRoomForQuickOnesButNotForNobody() {
        for (int i = 0; i < 100; i++) {
            CALLER.get("/probe/nap?seconds=0").send().expect(200);
        }
        CALLER.get("/probe/nap?seconds=1").send().expect(200);
        var stuck = Stream.generate(() -> CALLER.get("/probe/nap?seconds=90").open())
                .limit(Rig.POOL)
                .toList();
        try {
            eventually().until(() -> Rig.sleeping() >= Rig.POOL - 1);

            eventually()
                    .until(() -> CALLER.get("/probe/nap?seconds=0")
                                    .timeoutMs(3000)
                                    .send()
                                    .status()
                            == 200);
            eventually().until(() -> count("curfew.refusals", "operation", "probe-nap", "reason", "outlier") >= 1);
        } finally {
            stuck.forEach(Wire::close);
        }
    }

    @Test
    void aVirtualThreadIsUsedWhereTheJdkHasThem() {
        String thread =
                CALLER.get("/probe/virtual?seconds=0").send().expect(200).body();
        assertThat(thread.startsWith("VirtualThread"))
                .isEqualTo(Runtime.version().feature() >= 21);
    }

    @Test
    void aHangUpStopsEveryParallelBranch() {
        Rig.PEER.rule(held -> {});
        try (Wire caller = CALLER.get("/probe/parallel").open()) {
            eventually().until(() -> Rig.sleeping() == 3 && Rig.PEER.seen().size() == 1);
        }
        eventually().until(() -> Rig.sleeping() == 0 && Rig.PEER.seen().get(0).hungUp());
    }

    @Test
    void cancellingTheUniStopsTheStatement() {
        double cancels = count("curfew.db.cancels.sent");
        try (Wire caller = CALLER.get("/probe/impatient").open()) {
            eventually().until(() -> count("curfew.db.cancels.sent") > cancels && Rig.sleeping() == 0);
        }
    }

    @Test
    void outsideARequestEachStatementHasTheDefaultLimit() {
        assertThat(db.one("SHOW statement_timeout", Tuple.tuple(), row -> row.getString(0))
                        .await()
                        .indefinitely())
                .isEqualTo("100s");
    }

    @Test
    void theStatementTimeoutFollowsEachBudget() {
        for (long budget : new long[] {20_000, 60_000, 20_000, 21_000, 40_000}) {
            var alone =
                    CALLER.get("/probe/timeouts").timeoutMs(budget + 50).send().json();
            var inside = CALLER.get("/probe/timeouts?transaction=true")
                    .timeoutMs(budget + 50)
                    .send()
                    .json();
            assertThat(List.of(alone.get(0), inside.get(0)))
                    .allSatisfy(
                            timeout -> assertThat(timeout.asLong()).isBetween(budget - 10_000, budget + budget / 10));
            long idle = budget + 1000;
            assertThat(inside.get(1).asLong()).isBetween(idle - 10_000, idle + idle / 10);
        }
        assertThat(CALLER.get("/probe/timeouts").send().json().get(0).asLong()).isEqualTo(100_000);
    }

    @Test
    void aCancelThatPostgresDropsIsSentAgain() {
        var cancels = new AtomicInteger();
        var heldBack = new AtomicBoolean();
        NETWORK.rule((link, toServer, chunk) -> {
            if (TcpProxy.isCancel(chunk)) {
                cancels.incrementAndGet();
            } else if (toServer && chunk.contains("@V\200") && heldBack.compareAndSet(false, true)) {
                eventually().until(() -> cancels.get() > 1); // 90.0 as a float8: the statement itself.
            }
        });
        try (Wire caller = CALLER.get(FOR_EVER).open()) {
            eventually().untilTrue(heldBack);
        }
        eventually().until(() -> connections("busy") == 0);
        assertThat(cancels).hasValueGreaterThan(1);
    }

    @Test
    void aLateCancelNeverHitsAnotherCallersStatement() {
        List<Wire> hogs = occupy(POOL - 2);
        NETWORK.rule((link, toServer, chunk) -> LockSupport.parkNanos(TcpProxy.isCancel(chunk) ? 8_000_000 : 0));
        double cancels = count("curfew.db.cancels.sent");
        var done = new AtomicBoolean();
        var bystander = CompletableFuture.runAsync(() -> {
            while (!done.get()) {
                CALLER.get("/probe/nap?seconds=0.01").send().expect(200);
            }
        });
        Stream.of(1, 2, 3, 4)
                .map(seed -> CompletableFuture.runAsync(
                        () -> {
                            var random = new Random(seed);
                            for (int i = 0; i < 500; i++) {
                                try (Wire caller =
                                        CALLER.get("/probe/nap?seconds=0.02").open()) {
                                    LockSupport.parkNanos(random.nextInt(22_000_000));
                                }
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        done.set(true);
        bystander.join();
        assertThat(count("curfew.db.cancels.sent")).isGreaterThan(cancels);
        hogs.forEach(Wire::close);
    }

    @Test
    void aThousandTimeoutsCostNoBackend() {
        List<String> before = DB.backends("true");
        double expired = count("curfew.expired", "stage", "database");
        while (count("curfew.expired", "stage", "database") < expired + 1000) {
            Stream.generate(() -> CALLER.get(FOR_EVER).timeoutMs(90).sendAsync())
                    .limit(POOL - 1)
                    .toList()
                    .forEach(answer -> assertThat(answer.join().status()).isIn(503, 504));
            eventually().pollInterval(Duration.ofMillis(2)).until(() -> connections("busy") == 0);
        }
        assertThat(DB.backends("true")).containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void aWaiterThatLeavesOrExpiresNeverRuns() {
        List<Wire> hogs = occupy(POOL - 1);
        try (Wire last = CALLER.get("/probe/blocking").open()) {
            eventually().until(() -> Rig.sleeping() == POOL);
            long gone = requests("status", "499");
            try (Wire waiter = post("insert?id=left").open()) {
                Answer late = post("insert?id=expired")
                        .header("X-Request-Criticality", "sheddable") // Nothing is cancelled for it.
                        .timeoutMs(1000)
                        .send()
                        .expect(504, "deadline-exceeded");
                assertThat(late.text("stage") + " " + late.text("outcome")).isEqualTo("queue unknown");
            }
            eventually().until(() -> requests("status", "499") > gone);
        }
        hogs.forEach(Wire::close);
        post("insert?id=after").send().expect(200);
        assertThat(DB.column("SELECT id FROM probes WHERE id IN ('left', 'expired', 'after')"))
                .containsExactly("after");
    }

    @Test
    void aSlowOperationDoesNotStarveTheOthers() {
        List<Wire> hogs = occupy(POOL);
        try (Wire oneMore = CALLER.get(FOR_EVER).open()) {
            eventually()
                    .until(() -> CALLER.get("/probe/nap?seconds=0.2")
                                    .timeoutMs(2000)
                                    .send()
                                    .status()
                            == 200);
            eventually().until(() -> count("curfew.refusals", "operation", "probe-hog", "reason", "outlier") >= 1);
        } finally {
            hogs.forEach(Wire::close);
        }
    }

    /** The pauses spread the hang-ups over routing, the queue, the handover and the transaction. */
    @Test
    void hangingUpAtAnyMomentLeavesNothingBehind() {
        var random = new Random(6);
        List<Wire> hogs = occupy(POOL - 2);
        for (int i = 0; i < 600; i++) {
            try (Wire caller = post("transaction?id=any-" + i + "&then=" + (i % 2 == 0 ? "sleep" : "idle"))
                    .open()) {
                LockSupport.parkNanos(i % 5 == 0 ? 0 : random.nextInt(6_000_000));
            }
        }
        hogs.forEach(Wire::close);
        eventually().until(() -> connections("busy") == 0);
        assertThat(DB.number("SELECT count(*) FROM probes WHERE id LIKE 'any-%'"))
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"sleep", "idle"})
    void aHangUpRollsTheTransactionBack(String then) {
        try (Wire caller = post("transaction?id=open&then=" + then).open()) {
            eventually().until(() -> DB.backends("backend_xid IS NOT NULL").size() == 1);
        }
        eventually().until(() -> DB.backends("backend_xid IS NOT NULL").isEmpty());
        assertThat(Rig.hasRow("open")).isFalse();
    }

    @Test
    void aTransactionCommitsWholeOrNotAtAll() {
        post("transaction?id=whole&then=-too").send().expect(200);
        post("transaction?id=refused&then=refuse").send().expect(404, "not-found");
        post("transaction?id=swallowed&then=swallow").send().expect(500);
        assertThat(DB.column("SELECT id FROM probes WHERE id ~ 'whole|refused|swallowed' ORDER BY id"))
                .containsExactly("whole", "whole-too");
    }

    @Test
    void cancellingOneStatementStopsItAndFailsItsTransaction() {
        var answer = post("transaction?id=skipped&then=skip").sendAsync();
        eventually().until(answer::isDone);
        answer.join().expect(500);
        assertThat(DB.number("SELECT count(*) FROM probes WHERE id LIKE 'skipped%'"))
                .isZero();
    }

    @Test
    void aClosingTransactionSendsNothingMoreAndWaitsForItsCancel() {
        List<Wire> hogs = occupy(POOL - 1);
        var longOnes = new AtomicInteger();
        NETWORK.rule((link, toServer, chunk) -> {
            longOnes.addAndGet(toServer && chunk.contains("@V\200") ? 1 : 0);
            LockSupport.parkNanos(TcpProxy.isCancel(chunk) ? 300_000_000 : 0);
        });
        // After a pause of the process, the first statement may end before the failure, and the second is rightly sent.
        eventually().untilAsserted(() -> {
            longOnes.set(0);
            for (int pauseMs = 150; pauseMs <= 450; pauseMs += 100) {
                try (Wire caller = post("transaction?id=two&then=two").open()) {
                    LockSupport.parkNanos(pauseMs * 1_000_000L);
                }
                CALLER.get("/probe/nap?seconds=0.4").send().expect(200);
            }
            assertThat(longOnes).hasValue(0);
        });
        hogs.forEach(Wire::close);
    }

    @Test
    void cancelsThatDoNotHelpBackOffAndAreCounted() {
        try (var elsewhere = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            var cancels = new AtomicInteger();
            CompletableFuture.runAsync(
                    () -> Unchecked.run(() -> {
                        while (!elsewhere.isClosed()) {
                            try (Socket cancel = elsewhere.accept()) {
                                cancels.addAndGet(cancel.getInputStream().readNBytes(16).length / 16);
                            }
                        }
                    }),
                    task -> new Thread(task).start());
            double unconfirmed = count("curfew.db.cancels.unconfirmed");
            Wire caller = occupy(1).get(0);
            NETWORK.retarget(elsewhere.getLocalPort());
            caller.close();
            eventually().until(() -> count("curfew.db.cancels.unconfirmed") > unconfirmed);
            assertThat(cancels).hasValueBetween(2, 8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            NETWORK.retarget(DB.port());
        }
    }

    @Test
    void aCommitOnItsWayIsLeftToFinish() {
        var commitSent = new AtomicBoolean();
        long gone = requests("status", "499");
        NETWORK.rule((link, toServer, chunk) -> {
            if (toServer && chunk.contains("COMMIT")) {
                commitSent.set(true);
                eventually().until(() -> requests("status", "499") > gone);
            }
        });
        double cancels = count("curfew.db.cancels.sent");
        try (Wire caller = post("transaction?id=committed&then=-too").open()) {
            eventually().untilTrue(commitSent);
        }
        eventually().until(() -> Rig.hasRow("committed"));
        assertThat(count("curfew.db.cancels.sent")).isEqualTo(cancels);
    }

    @Test
    void aConnectionWhoseCancelIsNotConfirmedIsReplaced() {
        NETWORK.rule((link, toServer, chunk) -> {
            if (TcpProxy.isCancel(chunk)) {
                link.silence();
            }
        });
        double unconfirmed = count("curfew.db.cancels.unconfirmed");
        Wire caller = occupy(1).get(0);
        List<String> backend = DB.backends("wait_event = 'PgSleep'");
        caller.close();
        eventually().until(() -> connections("busy") == 0);
        fillThePool();
        assertThat(count("curfew.db.cancels.unconfirmed")).isEqualTo(unconfirmed + 1);
        DB.terminate(backend);
    }
}
