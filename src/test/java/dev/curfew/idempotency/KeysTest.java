package dev.curfew.idempotency;

import static dev.curfew.probe.Rig.CALLER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.probe.Rig;
import dev.curfew.probe.RuntimeTest;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Tokens;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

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

    @Test
    void anEffectThatYieldsNoAnswerCommitsNothing() {
        CALLER.request("POST", "/probe/no-answer?id=silent").send().expect(500, "internal-error");
        assertThat(Rig.hasRow("silent")).isFalse();
    }
}
