package dev.curfew.idempotency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.problem.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Assume;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

class KeyPropertiesTest {
    record Body(String name, Long amount, String added) {}

    @Property(seed = "1")
    void bothSpellingsAreOneKey(@ForAll @CharRange(from = ' ', to = '~') @StringLength(min = 1, max = 255) String key) {
        String quoted = '"' + key.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
        assertThat(Key.parse("key", quoted)).isEqualTo(key);
        if (!key.startsWith("\"") && key.strip().equals(key)) {
            assertThat(Key.parse("key", key)).isEqualTo(key);
        }
    }

    @Example
    void malformedKeysAreRefused() {
        for (String key : List.of(
                "", "\"", "\"\"", "\"a", "\"a\"b", "\"a\"\"", "\"a\\\"", "\"\\n\"", "é", "a\tb", "k".repeat(256))) {
            assertThatThrownBy(() -> Key.parse("key", key), key).isInstanceOf(Problem.class);
        }
    }

    @Property(seed = "1", tries = 200)
    void memberOrderDoesNotCount(@ForAll @Size(max = 8) Map<String, Integer> members) {
        List<String> names = new ArrayList<>(members.keySet());
        Collections.reverse(names);
        Map<String, Integer> reversed = new LinkedHashMap<>();
        names.forEach(name -> reversed.put(name, members.get(name)));
        assertThat(Fingerprint.ofRequest("/", reversed)).isEqualTo(Fingerprint.ofRequest("/", members));
    }

    @Property(seed = "1")
    void anyOtherDifferenceCounts(@ForAll String one, @ForAll String other, @ForAll long amount) {
        Assume.that(!one.equals(other));
        assertThat(List.of(
                        Fingerprint.ofRequest("/", new Body(one, amount, null)),
                        Fingerprint.ofRequest("/", new Body(other, amount, null)),
                        Fingerprint.ofRequest("/", new Body(one, amount + 1, null)),
                        Fingerprint.ofRequest("/a", new Body(one, amount, null))))
                .doesNotHaveDuplicates();
    }

    /** Stored keys must still match in every later release. The values are from sha256sum. */
    @Example
    void storedHashesNeverChange() {
        assertThat(Key.id("customer", "op", "k")).hasToString("6ca9419a-661e-a796-357b-6de9c43ac79f");
        assertThat(Fingerprint.ofRequest("/a", new Body("n", 5L, null)))
                .hasToString("aab62374-4aab-c381-888a-ae3648f09a0e");
    }
}
