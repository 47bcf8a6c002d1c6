package dev.curfew.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import io.quarkus.test.junit.QuarkusTest;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Keys that release 2.0.0 stored, for the bodies that it hashes otherwise than 1.0.0 did. Never change the hashes. */
@QuarkusTest
class FormatTwoTest extends RuntimeTest {
    private static void stored(String id, String fingerprint, String answer) {
        Rig.DB.execute("""
                INSERT INTO idempotency_keys (id, fingerprint, completed_at, status, body)
                VALUES (?::uuid, ?::uuid, now(), 201, ?)""", id, fingerprint, answer);
    }

    private static Answer send(String path, String key, Object body) {
        return Rig.CALLER.post("/stored/" + path, body).key(key).send();
    }

    private static void assertReplayed(Answer answer) {
        assertThat(answer.expect(201).header("Idempotent-Replayed")).isEqualTo("true");
    }

    @Test
    void setsAreSortedByTheirElementsJson() {
        stored("5cbc3e9f-ed89-2186-f4e6-0b8888242e73", "435f970b-2e72-11ee-f2b1-ba658a03911e", "{\"baked\":true}");
        String pizza = """
                {"toppings": [{"name": "basil", "grams": 5}, {"name": "olives", "grams": 30}, {"name": "ham", "grams": 100}],
                 "days": ["FRIDAY", "MONDAY"], "tables": {"inside": [2, 9, 10]}}""";

        assertReplayed(send("pizza", "sets", pizza));
        send("pizza", "sets", pizza.replace("ham", "egg")).expect(422, "idempotency-key-reused");
    }

    @Test
    void aMemberThatIsNeverWrittenIsHashedWithTheKeysText() {
        stored("801674f7-ca53-1c2b-6920-04273be846e7", "c4f847f4-4fd9-9f56-f231-dcf8c81c74a9", "{\"name\":\"ann\"}");

        assertReplayed(send("login", "hidden", Map.of("name", "ann", "password", "secret")));
        send("login", "hidden", Map.of("name", "ann", "password", "other")).expect(422, "idempotency-key-reused");
    }

    @Test
    void theKeysTextIsHashedEvenIfThatMemberIsLeftOut() {
        stored("637d81f9-0f84-52f2-d93e-9c5eed8f2e46", "a0cc09dc-2a23-f85b-87e6-541d289fa350", "{\"name\":\"ann\"}");

        assertReplayed(send("login", "absent", Map.of("name", "ann")));
        send("login", "absent", Map.of("name", "ann", "password", "secret")).expect(422, "idempotency-key-reused");
    }
}
