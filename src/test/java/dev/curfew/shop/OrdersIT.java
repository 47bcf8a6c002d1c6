package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.curfew.testing.Answer;
import dev.curfew.testing.HttpProxy.Exchange;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrdersIT extends SharedShop {
    @Test
    void anOrderIsPaidAndCanBeReadAtItsLocation() {
        Answer order = sale.order().send().expect(201);

        assertThat(sale.books()).isEqualTo(Sale.PAID_ONCE);
        assertThat(order.json()).isEqualTo(Answer.parse("""
                {"id": "%s", "itemId": "%s", "qty": 2, "totalCents": 200, "status": "paid", "createdAt": "%s"}
                """.formatted(
                        UUID.fromString(order.text("id")), sale.item, order.text("createdAt"))));
        assertThat(Instant.parse(order.text("createdAt"))).isAfter(Instant.now().minusSeconds(600));
        assertThat(sale.customer
                        .get(order.header("Location"))
                        .send()
                        .expect(200)
                        .json())
                .isEqualTo(order.json());
    }

    @Test
    void theChargeCarriesTheOrdersIdAndTheRequestsIdsButNotTheCallersToken() {
        String trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
        Answer order = sale.order()
                .header("X-Request-Id", "request-1")
                .header("traceparent", trace)
                .timeoutMs(30_000)
                .send();

        Exchange charge = firstCall();
        assertThat(order.expect(201).header("X-Request-Id"))
                .isEqualTo(charge.header("X-Request-Id"))
                .isEqualTo("request-1");
        assertThat(Answer.parse(charge.body()).get("reference").asText())
                .isEqualTo(charge.header("Idempotency-Key"))
                .isEqualTo(order.text("id"));
        assertThat(charge.header("traceparent")).isEqualTo(trace);
        assertThat(charge.header("Authorization")).isEqualTo("Bearer " + Shop.SERVICE_TOKEN);
        assertThat(Long.parseLong(charge.header("X-Request-Timeout-Ms"))).isBetween(1L, 29_900L);
    }

    @Test
    void aDeclinedOrderReturnsItsStockAndStaysDeclinedAfterADeposit() {
        shop.putItem(sale.item, 501, 10).send().expect(200);
        Answer declined = sale.order().send().expect(402, "insufficient-funds");
        assertThat(sale.books()).isEqualTo(new Sale.Books(List.of("declined"), List.of("declined"), 1000, 10));

        shop.deposit(sale.account, 2, sale.key).send().expect(201);
        assertReplays(declined, sale.order().send());
        sale.order(2, "new").send().expect(201);
        assertThat(sale.books().balance()).isZero();
    }

    @Test
    void refusalsForItemAndStockAreStoredAndChangeNothing() {
        var unknown = sale.customer
                .post("/orders", Map.of("itemId", sale.item + "-new", "qty", 1))
                .key("unknown");
        Answer noItem = unknown.send().expect(422, "unknown-item");
        Answer noStock = sale.order(11, "many").send().expect(422, "out-of-stock");
        assertThat(sale.books()).isEqualTo(Sale.UNTOUCHED);

        shop.putItem(sale.item + "-new", 1, 1).send().expect(201);
        shop.putItem(sale.item, 1, 11).send().expect(200);
        assertReplays(noItem, unknown.send());
        assertReplays(noStock, sale.order(11, "many").send());
    }

    @Test
    void theLargestOrderIsPaid() {
        shop.putItem(sale.item, 100_000_000_000L, 10_000).send().expect(200);
        shop.deposit(sale.account, 1_000_000_000_000_000L - 1000, sale.key)
                .send()
                .expect(201);

        assertThat(sale.order(10_000, "all").send().expect(201).text("totalCents"))
                .isEqualTo("1000000000000000");
        assertThat(sale.books()).isEqualTo(new Sale.Books(List.of("paid"), List.of("captured"), 0, 0));
    }

    @Test
    void concurrentOrdersNeverOversell() {
        var answers = atOnce(30, i -> sale.order(1, "key-" + i));

        assertThat(answers)
                .filteredOn(answer -> answer.status() != 201)
                .hasSize(20)
                .allMatch(answer -> answer.text("code").equals("out-of-stock"));
        assertThat(sale.books())
                .isEqualTo(new Sale.Books(Collections.nCopies(10, "paid"), Collections.nCopies(10, "captured"), 0, 0));
    }

    @Test
    void theListHasOwnOrdersInEveryStateNewestFirst() {
        new Sale(shop).order().send().expect(201);
        sale.order(1, "paid").send().expect(201);
        strand(sale);
        shop.putItem(sale.item, 5000, 10).send().expect(200);
        sale.order(1, "declined").send().expect(402);

        JsonNode all = sale.customer.get("/orders").send().expect(200).json().get("orders");
        assertThat(all.findValuesAsText("status")).containsExactly("declined", "pending", "paid");
        List<String> ids = all.findValuesAsText("id");
        assertThat(pages(sale.customer, "/orders?limit=2")).containsExactly(ids.subList(0, 2), ids.subList(2, 3));
    }

    @Test
    void ordersOfTheSameInstantAreNotLostBetweenPages() {
        var ids = atOnce(5, i -> sale.order(1, "key-" + i)).stream()
                .map(order -> order.expect(201).text("id"))
                .toList();
        ordersDb.execute("UPDATE orders SET created_at = now() WHERE owner = ?", sale.account);

        assertThat(pages(sale.customer, "/orders?limit=2").stream().flatMap(List::stream))
                .containsExactlyInAnyOrderElementsOf(ids);
    }

    @Test
    void expandAddsThePaymentOrNullIfThereIsNone() {
        strand(sale);
        var expanded = sale.customer.get("/orders/" + firstCall().header("Idempotency-Key") + "?expand=payment");
        assertThat(expanded.send().expect(200).json().get("payment").isNull()).isTrue();

        sale.order().send().expect(201);
        JsonNode order = expanded.send().expect(200).json();
        assertThat(order.at("/payment/status").asText()).isEqualTo("captured");
        assertThat(order.has("degraded")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"fails", "refuses", "garbles", "hangs"})
    void expandFallsBackWhenPayments(String fault) {
        String location = sale.order().send().expect(201).header("Location");
        network.rule(Map.<String, Consumer<Exchange>>of(
                        "fails",
                        refuse(500),
                        "refuses",
                        refuse(401),
                        "garbles",
                        call -> call.answer(200, "<html>"),
                        "hangs",
                        call -> {})
                .get(fault));

        // A pause of the process can use up the time that is kept for the fallback.
        Answer order = eventually()
                .until(
                        sale.customer.get(location + "?expand=payment").timeoutMs(1500)::send,
                        answer -> answer.status() != 504)
                .expect(200);

        assertThat(order.text("status")).isEqualTo("paid");
        assertThat(order.json().get("degraded")).isEqualTo(Answer.parse("[\"payment\"]"));
    }
}
