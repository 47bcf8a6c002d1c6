package dev.curfew.internal.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.curfew.idempotency.Effect;
import dev.curfew.internal.sql.SqlText;
import dev.curfew.problem.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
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
        assertThat(RequestKey.parse("key", quoted)).isEqualTo(key);
        if (!key.startsWith("\"") && key.strip().equals(key)) {
            assertThat(RequestKey.parse("key", key)).isEqualTo(key);
        }
    }

    @Example
    void malformedKeysAreRefused() {
        for (String key : List.of(
                "", "\"", "\"\"", "\"a", "\"a\"b", "\"a\"\"", "\"a\\\"", "\"\\n\"", "é", "a\tb", "k".repeat(256))) {
            assertThatThrownBy(() -> RequestKey.parse("key", key), key).isInstanceOf(Problem.class);
        }
    }

    @Property(seed = "1", tries = 200)
    void memberOrderDoesNotCount(@ForAll @Size(max = 8) Map<String, Integer> members) {
        List<String> names = new ArrayList<>(members.keySet());
        Collections.reverse(names);
        Map<String, Integer> reversed = new LinkedHashMap<>();
        names.forEach(name -> reversed.put(name, members.get(name)));
        assertThat(Fingerprint.ofRequest("k", "/", reversed)).isEqualTo(Fingerprint.ofRequest("k", "/", members));
    }

    @Property(seed = "1")
    void anyOtherDifferenceCounts(@ForAll String one, @ForAll String other, @ForAll long amount) {
        Assume.that(!one.equals(other));
        assertThat(List.of(
                        Fingerprint.ofRequest("k", "/", new Body(one, amount, null)),
                        Fingerprint.ofRequest("k", "/", new Body(other, amount, null)),
                        Fingerprint.ofRequest("k", "/", new Body(one, amount + 1, null)),
                        Fingerprint.ofRequest("k", "/a", new Body(one, amount, null))))
                .doesNotHaveDuplicates();
    }

    enum Topping {
        CHEESE,
        OLIVES,
        HAM
    }

    record Pizza(Set<Topping> toppings, Map<String, Set<String>> notes) {}

    record Login(
            String name,

            @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
            String password) {}

    static final class SetOnly {
        @SuppressWarnings("unused") // Only its fingerprint reads it.
        private String pin;

        public SetOnly setPin(String value) {
            pin = value;
            return this;
        }
    }

    @JsonIgnoreProperties(value = "pin", allowSetters = true)
    record Unlisted(String pin) {}

    private static <T> Set<T> inOrder(List<T> elements) {
        return new LinkedHashSet<>(elements);
    }

    @Example
    void theOrderOfASetDoesNotCount() {
        var one = new Pizza(inOrder(List.of(Topping.HAM, Topping.CHEESE)), Map.of("a", inOrder(List.of("x", "y"))));
        var other = new Pizza(inOrder(List.of(Topping.CHEESE, Topping.HAM)), Map.of("a", inOrder(List.of("y", "x"))));
        assertThat(Fingerprint.ofRequest("k", "/", one)).isEqualTo(Fingerprint.ofRequest("k", "/", other));
    }

    @Example
    void aMemberThatIsNeverWrittenCountsAndCannotBeGuessedWithoutTheKey() {
        for (Function<String, Object> body : List.<Function<String, Object>>of(
                secret -> new Login("a", secret),
                secret -> List.of(new Login("a", secret)),
                secret -> new SetOnly().setPin(secret),
                Unlisted::new)) {
            UUID stored = Fingerprint.ofRequest("k", "/", body.apply("1"));
            assertThat(Fingerprint.ofRequest("k", "/", body.apply("1"))).isEqualTo(stored);
            assertThat(Fingerprint.ofRequest("k", "/", body.apply("2"))).isNotEqualTo(stored);
            assertThat(Fingerprint.ofRequest("other", "/", body.apply("1"))).isNotEqualTo(stored);
            assertThat(Fingerprint.matchesFormatOne(
                            Fingerprint.ofRequest("k", "/", body.apply(null)), "/", body.apply("2")))
                    .isFalse();
        }
    }

    @Example
    void whatTheFirstReleaseStoredStillMatches() {
        assertThat(Fingerprint.matchesFormatOne(Fingerprint.of("/", "{\"name\":\"a\"}"), "/", new Login("a", "secret")))
                .isTrue();
        var pizza = new Pizza(Set.of(Topping.values()), null);
        for (String order :
                List.of("CHEESE OLIVES HAM", "HAM CHEESE OLIVES", "OLIVES HAM CHEESE", "HAM OLIVES CHEESE")) {
            UUID stored = Fingerprint.of("/", "{\"toppings\":[\"" + order.replace(" ", "\",\"") + "\"]}");
            assertThat(Fingerprint.matchesFormatOne(stored, "/", pizza))
                    .as(order)
                    .isTrue();
            assertThat(Fingerprint.matchesFormatOne(stored, "/", new Pizza(Set.of(Topping.HAM), null)))
                    .isFalse();
        }
    }

    @Example
    void onlyASetOfSeveralEnumsHasManyOrdersToTry() {
        assertThat(Fingerprint.hasManyOrders(new Pizza(Set.of(Topping.HAM, Topping.CHEESE), null)))
                .isTrue();
        assertThat(Fingerprint.hasManyOrders(new Pizza(Set.of(Topping.HAM), Map.of("a", Set.of("x", "y")))))
                .isFalse();
    }

    @Example
    void quotedTextHoldsNoParameter() {
        assertThat(
                        SqlText.parameters(
                                "SELECT $2, '$10', 'it''s $11', E'\\\\' || $3, E'\\'$12', \"$13\", $q$ $14 $q$, a$15 -- $16\n/* $17 */"))
                .isEqualTo(3);
        assertThat(new Effect("WITH a AS (SELECT 'key_is_new' WHERE key_is_new)").sql())
                .containsOnlyOnce("key_is_new");
    }

    /** Stored keys must still match in every later release. The values are from sha256sum. */
    @Example
    void storedHashesNeverChange() {
        assertThat(RequestKey.id(null, "customer", "op", "k")).hasToString("6ca9419a-661e-a796-357b-6de9c43ac79f");
        assertThat(Fingerprint.ofRequest("k", "/a", new Body("n", 5L, null)))
                .hasToString("aab62374-4aab-c381-888a-ae3648f09a0e");
    }
}
