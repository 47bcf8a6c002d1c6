package dev.curfew.samples.keys.orm;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.curfew.samples.keys.KeyedTest;
import dev.curfew.samples.keys.Rig;
import dev.curfew.testing.Answer;
import dev.curfew.testing.HttpProxy.Exchange;
import dev.curfew.testing.RoundTrips;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The peer's answer tells the method how to end. */
class StepsIT extends KeyedTest {
    private void peerSays(String ending) {
        rig.peer.rule(call -> call.answer(200, ending));
    }

    private List<String> keysAtPeer() {
        return rig.peer.seen().stream()
                .map(call -> call.header("Idempotency-Key"))
                .toList();
    }

    private Exchange heldCall(int number) {
        eventually().until(() -> rig.peer.seen().size() == number);
        return rig.peer.seen().get(number - 1);
    }

    private void setOnUnfinishedKey(String assignment) {
        rig.db.execute(
                "UPDATE idempotency_keys SET " + assignment
                        + " WHERE status IS NULL AND body LIKE (SELECT '%' || id || '%' FROM payment WHERE name = ?)",
                name);
    }

    private void assertEnded(int done, int undone) {
        assertThat(Stream.of("", "-done", "-undone").map(suffix -> rig.payments(name + suffix)))
                .containsExactly(1L, (long) done, (long) undone);
        assertThat(rig.runs(name)).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"throw-mapped, 402", "throw-bug, 500", "503, 503", "400, 400"})
    void afterAStepAFailureLeavesTheKeyUnfinishedAndARetryResumes(String ending, int status) {
        peerSays(ending);
        post("/steps", "ok").send().expect(status);
        List<String> firstKeys = keysAtPeer();
        assertEnded(0, 0);
        assertThat(outcome("steps").text("state")).isEqualTo("in-progress");
        post("/steps", "other").send().expect(422, "idempotency-key-reused");

        peerSays("201");
        assertReplay(
                post("/steps", "ok").send().expect(201), post("/steps", "ok").send());
        assertThat(keysAtPeer()).hasSize(1).doesNotContainNull().isEqualTo(firstKeys);
        assertEnded(1, 0);
    }

    @Test
    void aCallHoldsNoConnectionAndOfTwoTriesOneCommits() {
        rig.peer.rule(held -> {});
        var first = post("/steps", "two-steps").timeoutMs(50_000).sendAsync();
        Exchange one = heldCall(1);
        eventually()
                .until(() -> rig.db.backends("state = 'idle in transaction'").isEmpty());
        var second = post("/steps", "two-steps").timeoutMs(50_000).sendAsync();
        heldCall(2).answer(200, "201");
        Exchange afterSecondStep = heldCall(3);
        one.answer(200, "201");
        Exchange overtaken = heldCall(4);
        afterSecondStep.answer(200, "");
        Answer winner = second.join().expect(201);
        overtaken.answer(200, "");

        assertReplay(winner, first.join());
        assertThat(overtaken.body()).isEqualTo(afterSecondStep.body());
        assertThat(Set.copyOf(keysAtPeer())).hasSize(2);
        assertThat(rig.payments(name + "-second")).isEqualTo(1);
        assertEnded(1, 0);
    }

    @Test
    void aDuplicateWaitsWhileTheFirstTryIsInALaterTransaction() {
        rig.peer.rule(held -> {});
        var first = post("/steps", "ok").sendAsync();
        Exchange call = heldCall(1);
        try (var lock = rig.db.hold("LOCK TABLE payment")) {
            call.answer(200, "201");
            eventually().until(() -> rig.db.stalled() == 1);

            post("/steps", "ok").timeoutMs(800).send().expect(504, "deadline-exceeded");
            assertThat(rig.peer.seen()).hasSize(1);
        }
        assertReplay(first.join().expect(201), post("/steps", "ok").send());
        assertEnded(1, 0);
    }

    @Test
    void downstreamDerivesKeysToo() {
        peerSays("503");
        post("/downstream", "ok").send().expect(503);
        String key = keysAtPeer().get(0);
        peerSays("201");
        post("/downstream", "ok").send().expect(201);
        assertThat(keysAtPeer()).doesNotContainNull().containsExactly(key);
        assertEnded(0, 0);

        fresh("/downstream", "ok").send().expect(201);
        assertThat(keysAtPeer()).doesNotContainNull().doesNotHaveDuplicates();
    }

    @Test
    void aKeyThatNobodyFinishesIsGivenUpAndTheTryThatThisOvertakesReplays() {
        rig.peer.rule(held -> {});
        var slow = post("/steps", "ok").sendAsync();
        Exchange call = heldCall(1);
        setOnUnfinishedKey("due_at = now()");
        eventually().until(() -> outcome("steps").text("state").equals("completed"));
        call.answer(200, "201");

        Answer given = slow.join().expect(410);
        assertReplay(given, post("/steps", "ok").send());
        assertThat(given.text("name")).isEqualTo(name + "-undone");
        assertThat(given.body()).doesNotContain("hidden");
        assertEnded(0, 1);
        assertThat(rig.service.metric("curfew_keys_abandoned_total", "step=\"first\""))
                .isPositive();
    }

    @Test
    void givingUpIsTriedUntilItSucceedsAndNoRetryRunsMeanwhile() {
        peerSays("503");
        post("/steps", "ok").send().expect(503);
        rig.db.execute("ALTER TABLE payment ADD CONSTRAINT broken CHECK (name <> '" + name + "-undone')");
        int logged = rig.service.log().length();
        setOnUnfinishedKey("due_at = now()");
        eventually().until(() -> rig.service.log().substring(logged).contains("give-up-key"));

        peerSays("201");
        post("/steps", "ok").timeoutMs(500).send().expect(504);
        rig.db.execute("ALTER TABLE payment DROP CONSTRAINT broken");
        post("/steps", "ok").timeoutMs(50_000).send().expect(410);
        assertThat(rig.peer.seen()).isEmpty();
        assertEnded(0, 1);
    }

    @Test
    void aSlowGivingUpIsLeftToFinish() {
        assumeTrue(kind == Rig.Kind.REPEATABLE_READ);
        peerSays("503");
        post("/steps", "ok").send().expect(503);
        String dueAt = "SELECT due_at::text FROM idempotency_keys WHERE abandoned AND status IS NULL";
        try (var lock = rig.db.hold("LOCK TABLE payment IN SHARE MODE")) {
            setOnUnfinishedKey("due_at = now()");
            eventually().until(() -> rig.db.stalled() == 1);
            List<String> first = rig.db.column(dueAt);
            eventually()
                    .until(() -> !rig.db
                            .column(dueAt + " AND due_at < now() - interval '1.5 s'")
                            .isEmpty());
            assertThat(rig.db.column(dueAt)).isEqualTo(first);
        }
        post("/steps", "ok").timeoutMs(50_000).send().expect(410);
        assertEnded(0, 1);
    }

    @Test
    void givingUpIsNotBoundByTheServicesLimit() {
        try (var tight = rig.another().set("curfew.deadline.limit", "250ms").start()) {
            assertThat(tight.log()).contains("60000 ms for give-up-key");
        }
    }

    @Test
    void eachTryRestartsTheClock() {
        peerSays("503");
        post("/steps", "ok").send().expect(503);
        setOnUnfinishedKey("due_at = now() + interval '1 day'");
        post("/steps", "ok").send().expect(503);

        assertThat(rig.db.number("SELECT count(*) FROM idempotency_keys WHERE due_at > now() + interval '61 s'"))
                .isZero();
        peerSays("201");
        post("/steps", "ok").send().expect(201);
    }

    @Test
    void aStepThatTheCodeNoLongerHasIsLoggedAndItsKeyKept() {
        assumeTrue(kind == Rig.Kind.READ_COMMITTED);
        peerSays("503");
        post("/steps", "ok").send().expect(503);
        setOnUnfinishedKey("step = 'renamed', begun_at = now() - interval '2 days', due_at = now()");

        eventually().until(() -> rig.service.log().contains("@Step renamed"));
        assertThat(rig.service.metric("curfew_keys_oldest_unfinished_seconds")).isGreaterThan(86_400);
        assertThat(outcome("steps").text("state")).isEqualTo("in-progress");
    }

    @Test
    void aSecondCallToOneTargetIsARetryAndMustHaveTheSameBody() {
        peerSays("201");
        post("/steps", "same-call").send().expect(201);
        String key = keysAtPeer().get(0);
        assertThat(keysAtPeer()).containsExactly(key, key);

        peerSays("201");
        assertRefused(fresh("/steps", "other-body"), "has another body");
        assertThat(keysAtPeer()).hasSize(1).doesNotContain(key);
    }

    @Test
    void toAskForKeysBringsNoRetries() {
        rig.peer.rule(call -> call.answer(503, ""));
        post("/steps", "ok").send().expect(500);
        assertThat(rig.peer.seen()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"inside, from no @Transactional method", "unreadable, cannot be written as JSON"})
    void aStepThatCannotBeKeptIsRefused(String how, String reason) {
        assertRefused(post("/steps", how), reason);
        assertThat(rig.payments(name)).isZero();
    }

    /** Without a key, the step's transaction and the last would each take what the one does. */
    @Test
    void aStepAddsOneMoreRoundTrip() {
        assumeTrue(kind == Rig.Kind.READ_COMMITTED);
        int one = rig.costOf(() -> fresh("/unkeyed", "ok")).count();

        assertThat(rig.costOf(() -> fresh("/steps", "quiet"))).isEqualTo(new RoundTrips(2 * one + 3, 2));
    }
}
