package dev.curfew.shop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ItemsIT extends SharedShop {
    private final Http admin = shop.ordersAdmin();
    private final String id = Shop.unique("item");
    private final String path = "/items/" + id;

    @Test
    void anItemIsCreatedReplacedAndAcceptedAsItWasRead() {
        Answer created =
                admin.put(path, Map.of("name", "Lamp", "priceCents", 5)).send().expect(201);
        assertThat(List.of(created.text("id"), created.text("stock"))).containsExactly(id, "0");

        Answer read = sale.customer.get(path).send().expect(200);
        assertThat(read.json()).isEqualTo(created.json());
        assertThat(admin.put(path, read.body()).send().expect(200).json()).isEqualTo(read.json());
        assertInvalid(admin.put("/items/" + sale.item, read.body()).send(), "id");
    }

    @Test
    void stockThatIsLeftOutStaysAsItIs() {
        Answer replaced = admin.put("/items/" + sale.item, Map.of("name", "Desk", "priceCents", 7))
                .send();

        assertThat(replaced.expect(200).text("name")).isEqualTo("Desk");
        assertThat(sale.books().stock()).isEqualTo(10);
    }

    @Test
    void theLargestValuesAreAcceptedAndCountedInCharacters() {
        String longId = "😀".repeat(255);
        var item = Map.of(
                "id",
                longId,
                "name",
                "😀".repeat(255),
                "description",
                "😀".repeat(4000),
                "priceCents",
                100_000_000_000L,
                "stock",
                1_000_000_000);
        admin.put("/items/" + Http.encode(longId), item).send().expect(201);

        JsonNode read =
                admin.get("/items/" + Http.encode(longId)).send().expect(200).json();
        item.forEach((member, value) -> assertThat(read.get(member).asText()).isEqualTo(value.toString()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a b", "a/b", "a+b", "100%", "a%2Fb", "a;b=c", "a?b#c", "ключ"})
    void anIdMayHoldAnyCharacter(String odd) {
        shop.putItem(Http.encode(id + odd), 1, 1).send().expect(201);

        assertThat(admin.get("/items/" + Http.encode(id + odd))
                        .send()
                        .expect(200)
                        .text("id"))
                .isEqualTo(id + odd);
    }

    @Test
    void anUnknownItemIsNotFound() {
        sale.customer.get(path).send().expect(404, "not-found");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            Desk LAMP     | k lam     | desklamp
            Настольная    | СТОЛЬ     | стол ь
            ΟΔΥΣΣΕΥΣ      | οδυς      | οδοσ
            Éclair        | éCL       | ecl
            電気スタンド  | 気ス      | 気電
            مصباح         | صبا       | بصا
            lamp 😀 on    | 😀        | 😁
            100% wool     | 0% w      | 1%l
            snake_case    | e_c       | s_a
            back\\slash   | k\\s      | \\b
            ends in \\    | in \\     | \\\\
            it's "so"     | 's "s     | ' OR ''='
            """)
    void searchFindsAPlainSubstringInAnyScriptAndCase(String text, String hit, String miss) {
        admin.put(path + "-1", Map.of("name", text, "priceCents", 1)).send().expect(201);
        admin.put(path + "-2", Map.of("name", "-", "description", text, "priceCents", 1))
                .send()
                .expect(201);

        assertThat(search(hit)).contains(id + "-1", id + "-2");
        assertThat(search(miss)).noneMatch(found -> found.startsWith(id));
    }

    @Test
    void aSearchDoesNotMatchAcrossNameAndDescription() {
        admin.put(path, Map.of("name", "qqq", "description", "zzz", "priceCents", 1))
                .send()
                .expect(201);

        assertThat(Stream.of("qqqzzz", "qqq zzz", "qqqxzzz"))
                .allMatch(q -> search(q).isEmpty());
    }

    @Test
    void pagesHoldEveryMatchOnce() {
        var ids = IntStream.range(10, 34).mapToObj(n -> id + n).toList();
        ids.forEach(each -> admin.put("/items/" + each, Map.of("name", id, "priceCents", 1))
                .send()
                .expect(201));

        assertThat(pages(admin, "/items?q=" + id)).containsExactly(ids.subList(0, 20), ids.subList(20, 24));
        assertThat(pages(admin, "/items?limit=12&q=" + id)).containsExactly(ids.subList(0, 12), ids.subList(12, 24));
        assertThat(pages(admin, "/items?limit=100").stream().flatMap(List::stream))
                .containsAll(ids)
                .doesNotHaveDuplicates();
    }

    private List<String> search(String q) {
        return pages(sale.customer, "/items?limit=100&q=" + Http.encode(q)).stream()
                .flatMap(List::stream)
                .toList();
    }
}
