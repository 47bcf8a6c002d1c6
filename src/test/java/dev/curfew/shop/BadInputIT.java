package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.Tokens;
import dev.curfew.testing.Unchecked;
import dev.curfew.testing.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The processes have a 128 MiB heap and exit if it runs out. */
class BadInputIT extends SharedShop {
    private static final String ITEM = "{\"name\": \"Lamp\", \"priceCents\": 1}";
    private final Http admin = shop.ordersAdmin();
    private final String path = "/items/" + sale.item;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /orders              | qty         | 0; -1; 10001; 1.5; 1.0000000000000000001; 1e5; 1e999999999; 1e-999999999; 4294967297; 4294967297.0; "1"; true; null; [1]; {}
            /orders              | itemId      | ""; 1; false; null; ["a"]; "a\\u0000"; "\\ud800"; "a\\udc00b"; "LONG"
            /items/x             | priceCents  | 0; 100000000001; 18446744073709551617; 1e999; 0.5; ""; null
            /items/x             | stock       | -1; 1000000001; 1.5; "1"; ""
            /items/x             | name        | ""; 1; null; "\\u0000"; "\\ud83d"; "LONG"
            /items/x             | description | 1; {}; "\\u0000"; "\\ude00\\ud83d"; "LONGER"
            /accounts/x/deposits | amountCents | 0; -5; 1000000000000001; 9223372036854775807; 1.5; "5"; null
            /charges             | amountCents | 0; -5; 1000000000000001; 1.5; null
            /charges             | reference   | ""; 1; null; "\\u0000"; "LONG"
            /charges             | accountId   | ""; 1; null; "\\ud800"; "LONG"
            """)
    void aBadValueIsRefusedByName(String target, String member, String values) {
        var valid = new HashMap<>(
                switch (target) {
                    case "/orders" -> Map.<String, Object>of("itemId", sale.item, "qty", 1);
                    case "/items/x" -> Map.<String, Object>of("name", "Lamp", "priceCents", 1);
                    case "/charges" ->
                        Map.<String, Object>of("reference", "r", "accountId", sale.account, "amountCents", 1);
                    default -> Map.<String, Object>of("amountCents", 1);
                });
        boolean required = valid.remove(member) != null;
        String others = valid.entrySet().stream()
                .map(entry -> (entry.getValue() instanceof String ? ",\"%s\":\"%s\"" : ",\"%s\":%s")
                        .formatted(entry.getKey(), entry.getValue()))
                .collect(Collectors.joining());
        Http caller = (target.matches("/orders|/items/x") ? orders : payments)
                .http()
                .as(Tokens.TRUSTED.of(sale.account, "admin", "service"));
        Function<String, Answer> send = body -> caller.request(target.equals("/items/x") ? "PUT" : "POST", target)
                .json(body)
                .key(sale.key)
                .send();

        for (String value : values.replace("LONGER", "x".repeat(4001))
                .replace("LONG", "x".repeat(256))
                .split("; ", -1)) {
            assertInvalid(send.apply("{\"" + member + "\":" + value + others + "}"), member);
        }
        if (required) {
            assertInvalid(send.apply("{" + others.replaceFirst(",", "") + "}"), member);
        }
        assertThat(sale.books()).isEqualTo(Sale.UNTOUCHED);
    }

    @Test
    void aWholeNumberMayHaveAFractionOrAnExponent() {
        Answer first = sale.order().send().expect(201);
        for (String qty : List.of("2.0", "0.2e1", "20E-1")) {
            assertReplays(
                    first,
                    sale.customer
                            .post("/orders", "{\"itemId\": \"" + sale.item + "\", \"qty\": " + qty + "}")
                            .key(sale.key)
                            .send());
        }
    }

    @Test
    void anUnknownOrRepeatedMemberIsRefusedByName() {
        assertInvalid(admin.put(path, ITEM.replace("}", ", \"colour\": 1}")).send(), "colour");
        assertInvalid(admin.put(path, ITEM.replace("}", ", \"priceCents\": 1}")).send(), "priceCents");
    }

    static Stream<String> malformedBodies() {
        return Stream.of(
                "",
                " ",
                "null",
                "[]",
                "1",
                "{",
                "{'name': 1}",
                ITEM + ITEM,
                ITEM + "x",
                ITEM.replace("1", "NaN"),
                ITEM.replace("1", "9".repeat(60_000)),
                "[".repeat(60_000),
                "{\"name\":".repeat(7000),
                ITEM.replace("Lamp", "\u00ff"),
                ITEM.replace("Lamp", "\u00ed\u00a0\u0080"),
                ITEM.replace("Lamp", "\u00c0\u0080"),
                ITEM.replace("Lamp", "\u00c1\u0081"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("malformedBodies")
    void aBodyThatIsNotOneJsonObjectInUtf8IsRefused(String bytes) {
        assertInvalid(
                admin.request("PUT", path)
                        .body("application/json", bytes.getBytes(ISO_8859_1))
                        .send(),
                "detail");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            /items?limit=0,                  limit
            /items?limit=101,                limit
            /items?limit=1.5,                limit
            /items?limit=99999999999,        limit
            /items?limit=1&limit=2,          limit
            /orders?limit=ten,               limit
            /items?q=%00,                    q
            /items?q=LONG,                   q
            /items?q=%ED%A0%80,              UTF-8
            /items?q=%zz,                    detail
            /items/a%00,                     id
            /items/LONG,                     id
            /items/%zz,                      detail
            /items?cursor=%25%25,            cursor
            /items?cursor=AA,                cursor
            /orders?cursor=Zm9yZ2Vk,         cursor
            /orders?cursor=f_________________________________, cursor
            /orders/0e0e4736-0000-4000-8000-000000000000?expand=owner, expand
            /outcomes?key=k,                 operation
            /outcomes?operation=create-order, key
            """)
    void aBadParameterIsRefusedByName(String target, String name) {
        try (Wire wire = admin.get(target.replace("LONG", "x".repeat(256))).open()) {
            assertInvalid(wire.answer(), name);
        }
    }

    @Test
    void aCursorWithAnyCharacterChangedIsRefusedOrShowsOnlyOwnOrders() {
        atOnce(2, i -> sale.order(1, "key-" + i));
        String cursor = sale.customer.get("/orders?limit=1").send().text("next");
        Http stranger = orders.http().as(Tokens.TRUSTED.of(Shop.unique("customer")));

        assertThat(cursor).hasSizeGreaterThan(8);
        for (int at = 0; at < cursor.length(); at++) {
            for (String other : List.of("9", "f", "_")) {
                Answer page = stranger.get("/orders?cursor="
                                + Http.encode(cursor.substring(0, at) + other + cursor.substring(at + 1)))
                        .send();
                assertThat(page.status()).as(page.body()).isIn(200, 400);
                assertThat(page.json().path("orders")).isEmpty();
            }
        }
    }

    @Test
    void theFrameworksOwnErrorsAreProblemsToo() {
        admin.get("/nowhere").send().expect(404, "not-found");
        assertThat(admin.request("DELETE", path)
                        .send()
                        .expect(405, "method-not-allowed")
                        .header("Allow"))
                .isEqualTo("GET, HEAD, OPTIONS, PUT");
        assertThat(admin.put(path, ITEM)
                        .header("Content-Encoding", "gzip")
                        .send()
                        .expect(415, "unsupported-media-type")
                        .text("detail"))
                .contains("gzip");
        admin.get(path).header("Accept", "text/csv").send().expect(406, "not-acceptable");
        admin.request("PUT", path)
                .body("text/plain", ITEM.getBytes(UTF_8))
                .send()
                .expect(415, "unsupported-media-type");
        assertInvalid(admin.get(path).timeoutMs("5s").send(), "X-Request-Timeout-Ms");
    }

    @ParameterizedTest
    @CsvSource({
        "Accept, ;;;/",
        "Accept, a/b;q=x",
        "Content-Type, /",
        "Content-Type, application/json;charset=none",
        "Authorization, Basic",
        "traceparent, 00-zz",
        "X-Request-Id, é\"",
        "Cookie, =;=\""
    })
    void aMalformedHeaderIsNeverAServerError(String name, String value) {
        try (Wire wire =
                admin.request("PUT", path).header(name, value).json(ITEM).open()) {
            assertThat(wire.answer().status()).isLessThan(500);
        }
    }

    @Test
    void aByteOrderMarkAndACharsetAreAccepted() {
        byte[] body = ("\ufeff" + ITEM.replace("Lamp", "Лампа")).getBytes(UTF_8);

        assertThat(admin.request("PUT", path)
                        .body("application/json; charset=UTF-8", body)
                        .send()
                        .expect(200)
                        .text("name"))
                .isEqualTo("Лампа");
    }

    @Test
    void aBodyMayHave64KibAndNoMore() {
        String largest = ITEM + " ".repeat(64 * 1024 - ITEM.length());
        admin.put(path, largest).send().expect(200);

        try (Wire announced = admin.put(path, "").openHead("Content-Length: " + (largest.length() + 1));
                Wire enormous = admin.put(path, "").openHead("Content-Length: 99999999999");
                Wire fits = chunked().write(chunk(largest) + chunk(""));
                Wire over = chunked().write(chunk(largest) + chunk(" "))) {
            fits.answer().expect(200);
            Stream.of(announced, enormous, over).forEach(wire -> wire.answer().expect(413, "body-too-large"));
        }
    }

    /** The cut comes at the largest limit, which is too far off in the shared processes. */
    @Test
    void anEndlessBodyIsRefusedAndCutOff() {
        try (var service =
                Shop.paymentsOn(paymentsDb).set("curfew.deadline.p99", "1s").start()) {
            Http caller = admin.via(service.port());
            eventually()
                    .until(() -> caller.get("/accounts/" + sale.account).send().status() == 200);
            String megabyte = chunk(" ".repeat(1 << 20));

            try (Wire wire = caller.post("/accounts/x/deposits", "").openHead("Transfer-Encoding: chunked")) {
                wire.write(megabyte).answer().expect(413, "body-too-large");
                eventually()
                        .untilAsserted(() ->
                                assertThatThrownBy(() -> wire.write(megabyte)).hasCauseInstanceOf(IOException.class));
            }
            assertThat(service.isReady()).isTrue();
        }
    }

    @Test
    void aBodySentAByteAtATimeIsReadOrEndsAtItsDeadline() {
        String framing = "Content-Length: " + ITEM.length();
        try (Wire whole = admin.put(path, "").openHead(framing);
                Wire stalled =
                        admin.put(path, "").timeoutMs(1000).openHead(framing).write("{")) {
            ITEM.chars().forEach(c -> whole.write(Character.toString(c)));

            whole.answer().expect(200);
            Answer late = stalled.answer().expect(504, "deadline-exceeded");
            assertThat(List.of(late.text("stage"), late.text("outcome"))).containsExactly("body", "not-applied");
        }
    }

    @Test
    void hugeAndRepeatedHeadersAreRefused() {
        var repeated = admin.get(path);
        IntStream.range(0, 3000).forEach(i -> repeated.header("X-Filler", i));

        Map.of(
                        admin.get(path).header("X-Filler", "x".repeat(40_000)),
                        431,
                        repeated,
                        431,
                        admin.get("/items?q=" + "x".repeat(20_000)),
                        414)
                .forEach((request, status) -> {
                    try (Wire wire = request.open()) {
                        wire.answer().expect(status);
                    }
                });
    }

    @Test
    void aCallerThatNeverReadsItsAnswersCannotFillTheHeap() {
        ordersDb.execute("""
                INSERT INTO items (id, name, description, price_cents, stock)
                SELECT ? || n, ?, repeat('語', 4000), 1, 0 FROM generate_series(1, 100) n""", sale.key, sale.key);
        // Each answer has 200 KB, so together they are several times the heap.
        String request = "GET /items?limit=100&q=%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n"
                .formatted(sale.key, admin.token());
        Callable<Double> searches = () -> orders.metric("curfew_requests_seconds_count", "operation=\"search-items\"");
        double before = Unchecked.get(searches);

        try (Wire deaf = new Wire(orders.port())) {
            var unused = CompletableFuture.runAsync(() -> deaf.write(request.repeat(2000)));
            var last = new AtomicLong(-1);
            eventually()
                    .pollInterval(Duration.ofSeconds(1))
                    .until(searches, now -> now > before && last.getAndSet(now.longValue()) == now.longValue());

            assertThat(last.get() - before).isLessThan(500);
            sale.order().send().expect(201);
        } finally {
            ordersDb.execute("DELETE FROM items WHERE name = ?", sale.key);
        }
    }

    private Wire chunked() {
        return admin.put(path, "").openHead("Transfer-Encoding: chunked");
    }

    private static String chunk(String data) {
        return Integer.toHexString(data.length()) + "\r\n" + data + "\r\n";
    }
}
