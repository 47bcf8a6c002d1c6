package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.Postgres;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Tokens;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * What a release has stored opens whole. Each release took the same requests: a deposit, an order that was paid, one that
 * was declined, one for an unknown item, and two while payments was down. Its history holds the checksums of its
 * migrations, so none can be edited.
 */
abstract class StoredDataContract {
    private final TestDatabase database = Postgres.sharedDatabase();
    private final String rows;
    private final String paidOrder;
    private final String unfinishedOrder;
    private final String itemsCursor;
    private final String ordersCursor;

    /** The cursors are those that the release gave out after the lamp, and after the declined order. */
    StoredDataContract(String rows, String paidOrder, String unfinishedOrder, String itemsCursor, String ordersCursor) {
        this.rows = rows;
        this.paidOrder = paidOrder;
        this.unfinishedOrder = unfinishedOrder;
        this.itemsCursor = itemsCursor;
        this.ordersCursor = ordersCursor;
    }

    @Test
    void keysReplayOrResumeAndAPendingOrderSettles() throws IOException {
        for (String file : List.of(
                "db/migration/runtime/V2027.01.02.1__idempotency_keys.sql",
                "db/orders/V2027.01.02.2__items_and_orders.sql",
                "db/payments/V2027.01.02.3__accounts_and_charges.sql",
                rows)) {
            try (var in = getClass().getResourceAsStream("/" + file)) {
                database.execute(new String(in.readAllBytes(), UTF_8));
            }
        }
        // Time has stood still for the keys and for one order. The other is long overdue.
        database.execute("UPDATE idempotency_keys SET completed_at = now() WHERE completed_at IS NOT NULL");
        database.execute(
                "UPDATE orders SET waiting_from = now() - CASE WHEN id::text = ? THEN interval '0' ELSE interval '2 hours' END",
                unfinishedOrder);

        try (var service = Shop.patient(Service.on(database)).start()) {
            Http customer = service.http().as(Tokens.TRUSTED.of("customer", "admin", "service"));
            assertThat(replayed(order(customer, "paid", "lamp", 2), 201).header("Location"))
                    .isEqualTo("/orders/" + paidOrder);
            replayed(order(customer, "declined", "vase", 1), 402);
            replayed(order(customer, "warm", "none", 1), 422);
            replayed(
                    customer.post("/accounts/customer/deposits", Map.of("amountCents", 1000))
                            .key("funds")
                            .send(),
                    201);
            order(customer, "paid", "lamp", 1).expect(422, "idempotency-key-reused");
            assertThat(order(customer, "unfinished", "lamp", 1).expect(201).text("id"))
                    .isEqualTo(unfinishedOrder);
            eventually().until(() -> database.number("SELECT count(*) FROM orders WHERE status = 'pending'") == 0);
            order(customer, "left", "lamp", 3).expect(410, "order-abandoned");

            assertThat(customer.get("/accounts/customer").send().text("balanceCents"))
                    .isEqualTo("700");
            assertThat(customer.get("/items?q=L%C3%A1mpa")
                            .send()
                            .json()
                            .at("/items/0/stock")
                            .asInt())
                    .isEqualTo(7);
            assertThat(customer.get("/items?cursor=" + itemsCursor)
                            .send()
                            .json()
                            .findValuesAsText("id"))
                    .containsExactly("vase");
            assertThat(customer.get("/orders?cursor=" + ordersCursor)
                            .send()
                            .json()
                            .findValuesAsText("id"))
                    .containsExactly(paidOrder);
        }
    }

    private static Answer order(Http customer, String key, String item, int qty) {
        return customer.post("/orders", Map.of("itemId", item, "qty", qty))
                .key(key)
                .send();
    }

    private static Answer replayed(Answer answer, int status) {
        assertThat(answer.expect(status).header("Idempotent-Replayed")).isEqualTo("true");
        return answer;
    }
}
