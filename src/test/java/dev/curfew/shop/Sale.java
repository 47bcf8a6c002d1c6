package dev.curfew.shop;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.testing.Answer;
import dev.curfew.testing.Http;
import dev.curfew.testing.Tokens;
import java.util.List;
import java.util.Map;

/** A new customer with 1,000 cents and a new item at 100 cents with 10 in stock, so that tests can share a shop. */
final class Sale {
    /** What the databases hold for this customer and item: the states of orders and charges, money and stock. */
    record Books(List<String> orders, List<String> charges, long balance, long stock) {}

    static final Books UNTOUCHED = new Books(List.of(), List.of(), 1000, 10);
    static final Books RESERVED = new Books(List.of("pending"), List.of(), 1000, 8);
    static final Books CHARGED = new Books(List.of("pending"), List.of("captured"), 800, 8);
    static final Books PAID_ONCE = new Books(List.of("paid"), List.of("captured"), 800, 8);
    static final Books ABANDONED = new Books(List.of("abandoned"), List.of("voided"), 1000, 10);

    final String account = Shop.unique("customer");
    final String item = Shop.unique("item");
    final String key = Shop.unique("key");
    final Http customer;
    private final Shop shop;

    Sale(Shop shop) {
        this.shop = shop;
        customer = shop.orders().http().as(Tokens.TRUSTED.of(account));
        shop.putItem(item, 100, 10).send().expect(201);
        shop.deposit(account, 1000, Shop.unique("opening")).send().expect(201);
    }

    /** The order that the constants above speak of: two of the item, under this sale's key. */
    Http.Request order() {
        return orderVia(customer.port());
    }

    Http.Request orderVia(int port) {
        return customer.via(port)
                .post("/orders", Map.of("itemId", item, "qty", 2))
                .key(key);
    }

    Http.Request order(int qty, String otherKey) {
        return customer.post("/orders", Map.of("itemId", item, "qty", qty)).key(otherKey);
    }

    Http.Request outcome() {
        return customer.get("/outcomes?operation=create-order&key=" + key);
    }

    /** A caller's part: the same key again until the answer is final. */
    Answer orderUntilFinal() {
        return eventually().until(order()::send, answer -> answer.status() < 500);
    }

    /** Moves the pending orders into the past, beyond the time after which they are given up. */
    void makeOverdue() {
        shop.ordersDb().execute("UPDATE orders SET waiting_from = now() - interval '2 hours' WHERE owner = ?", account);
    }

    Books books() {
        String ids = String.join(",", shop.ordersDb().column("SELECT id FROM orders WHERE owner = ?", account));
        return new Books(
                shop.ordersDb().column("SELECT status FROM orders WHERE owner = ? ORDER BY created_at", account),
                shop.paymentsDb().column("""
                        SELECT status FROM charges WHERE account_id = ? OR reference = ANY (string_to_array(?, ','))
                        ORDER BY created_at""", account, ids),
                shop.paymentsDb().number("SELECT balance_cents FROM accounts WHERE id = ?", account),
                shop.ordersDb().number("SELECT stock FROM items WHERE id = ?", item));
    }

    void awaitBooks(Books expected) {
        eventually().untilAsserted(() -> assertThat(books()).isEqualTo(expected));
    }
}
