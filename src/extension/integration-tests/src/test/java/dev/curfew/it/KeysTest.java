package dev.curfew.it;

import static dev.curfew.it.Rig.CALLER;
import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.it.probe.CarelessResource;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Tokens;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class KeysTest extends RuntimeTest {
    private static Answer once(String key, Object body) {
        return CALLER.post("/probe/once", body).key(key).send();
    }

    @Test
    void concurrentTransactionsWithOneKeyGetOneAnswer() {
        var request = CALLER.post("/probe/once", Map.of("id", "many")).key("many");
        List<Answer> answers = Stream.generate(request::sendAsync).limit(30).toList().stream()
                .map(CompletableFuture::join)
                .toList();
        assertThat(answers)
                .allSatisfy(answer ->
                        assertThat(answer.expect(201).header("Location")).isEqualTo("/probe/many"));
        assertThat(answers)
                .filteredOn(answer -> answer.header("Idempotent-Replayed") == null)
                .hasSize(1);
    }

    @Test
    void anEmptiedAndVacuumedTableIsNotScannedAsItFills() {
        Rig.DB.execute("TRUNCATE idempotency_keys");
        Rig.DB.execute("VACUUM ANALYZE idempotency_keys");
        String counter = "SELECT %s FROM pg_stat_user_tables WHERE relname = 'idempotency_keys'";
        long probes = Rig.DB.number(counter.formatted("idx_scan"));
        long scanned = Rig.DB.number(counter.formatted("seq_tup_read"));

        for (int i = 0; i < 300; i++) {
            CALLER.request("POST", "/probe/guarded?id=fill-" + i).send().expect(201);
        }
        Rig.DB.terminate(Rig.DB.backends("true")); // They report their counts as they end.

        eventually().until(() -> Rig.DB.number(counter.formatted("idx_scan")) >= probes + 300);
        // Scanning for each key would read 45,000 rows. The purge may scan once a second.
        assertThat(Rig.DB.number(counter.formatted("seq_tup_read")) - scanned).isLessThan(15_000);
    }

    @Test
    void aKeyIsBoundToItsRequestAndItsCaller() {
        once("bound", "{\"id\":\"bound\",\"a\":\"b\"}").expect(201);
        assertThat(once("\"bound\"", "{ \"a\": \"b\", \"id\": \"bound\" }")
                        .expect(201)
                        .header("Idempotent-Replayed"))
                .isEqualTo("true");
        once("bound", Map.of("id", "other")).expect(422, "idempotency-key-reused");
        CALLER.post("/probe/once?x=1", Map.of("id", "bound", "a", "b"))
                .key("bound")
                .send()
                .expect(422);
        assertThat(Rig.hasRow("other")).isFalse();
        String outcome = "/outcomes?operation=probe-once&key=bound";
        assertThat(CALLER.get(outcome).send().json().at("/body/id").asText()).isEqualTo("bound");
        CALLER.as(Tokens.TRUSTED.of("customer-2")).get(outcome).send().expect(404, "not-found");
    }

    @Test
    void aRefusalRollsBackAndIsStoredButBadInputBindsNothing() {
        var refused = Map.of("id", "undone", "refuse", "409");
        once("refusal", refused).expect(409, "refused");
        assertThat(once("refusal", refused).expect(409, "refused").header("Idempotent-Replayed"))
                .isEqualTo("true");
        once("free", Map.of("id", "undone", "refuse", "400")).expect(400, "refused");
        assertThat(Rig.hasRow("undone")).isFalse();
        once("free", Map.of("id", "undone")).expect(201);
    }

    @ParameterizedTest
    @ValueSource(ints = {408, 425, 429, 503})
    void anAnswerThatSaysToTryAgainIsNotStoredAndUndoesItsWrites(int status) {
        String id = "again-" + status;
        once(id, Map.of("id", id, "refuse", "" + status)).expect(status);
        assertThat(once(id, Map.of("id", id, "answer", "" + status))
                        .expect(status)
                        .text("id"))
                .isEqualTo(id);
        once(id, Map.of("id", id)).expect(201);
    }

    @Test
    void anEffectsRefusalMayNameAPriceAndIsStoredOnlyIfItIsFinal() {
        assertThat(CALLER.request("POST", "/edge/refusing?id=later")
                        .send()
                        .expect(429, "slow-down")
                        .text("detail"))
                .isEqualTo("Später.");
        assertThat(Rig.hasRow("later")).isFalse();
        assertThat(CALLER.request("POST", "/edge/refusing?id=later&forGood=true")
                        .send()
                        .expect(422, "too-cheap")
                        .text("detail"))
                .contains("$10");
    }

    @Test
    void aMemberThatIsNeverWrittenIsPartOfTheRequest() {
        CALLER.post("/edge/login", Map.of("name", "a", "password", "1"))
                .key("login")
                .send()
                .expect(200);
        CALLER.post("/edge/login", Map.of("name", "a", "password", "1"))
                .key("login")
                .send()
                .expect(200);
        CALLER.post("/edge/login", Map.of("name", "a", "password", "2"))
                .key("login")
                .send()
                .expect(422, "idempotency-key-reused");
    }

    private static Answer usual(String id, int status) {
        return CALLER.request("POST", "/probe/usual?id=" + id)
                .header("Status", "" + status)
                .send();
    }

    @Test
    void aWriteForTheUsualCaseIsStoredUnlessItSaysToTryAgain() {
        usual("usual", 429).expect(429);
        assertThat(Rig.hasRow("usual")).isFalse();

        assertThat(usual("usual", 201).expect(201).header("Idempotent-Replayed"))
                .isNull();
        Answer again = usual("usual", 200).expect(201);
        assertThat(again.header("Idempotent-Replayed")).isEqualTo("true");
        assertThat(again.header("Location")).isEqualTo("/made");
        assertThat(Rig.hasRow("usual")).isTrue();
    }

    @Test
    void aWriteForTheUsualCaseLeavesItsKeyToAnotherIfItHasNoAnswer() {
        Answer first = CALLER.request("POST", "/probe/usual?id=unusual").send().expect(409);

        assertThat(first.header("Idempotent-Replayed")).isNull();
        assertThat(usual("unusual", 201).expect(409).header("Idempotent-Replayed"))
                .isEqualTo("true");
        assertThat(Rig.hasRow("unusual")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"function", "effect", "usual", "unusual", "finish"})
    void noFormAppliesACarelessWriteTwice(String form) {
        String id = "careless-" + form + "-";
        var request = CALLER.request("POST", "/careless/" + form + "?id=" + id);

        Stream.generate(request::sendAsync)
                .limit(5)
                .toList()
                .forEach(sent -> sent.join().expect(201));
        request.send().expect(201);

        assertThat(Rig.DB.number("SELECT count(*) FROM probes WHERE starts_with(id, ?)", id))
                .isEqualTo(1);
    }

    @Test
    void theFunctionDoesNotRunForAKeyThatHasAnAnswer() {
        var request = CALLER.request("POST", "/careless/function?id=answered");
        request.send().expect(201);
        int runs = CarelessResource.FUNCTION_RUNS.get();

        assertThat(request.send().expect(201).header("Idempotent-Replayed")).isEqualTo("true");
        assertThat(CarelessResource.FUNCTION_RUNS).hasValue(runs);
    }

    @Test
    void anEffectThatYieldsNoAnswerCommitsNothing() {
        CALLER.request("POST", "/probe/no-answer?id=silent").send().expect(500);
        assertThat(Rig.hasRow("silent")).isFalse();
    }
}
