package dev.curfew.shop.operations;

import static dev.curfew.testing.Patience.eventually;

import dev.curfew.testing.Http;
import dev.curfew.testing.Tokens;
import java.util.Map;
import java.util.UUID;

/** A caller with more money than a test can spend, in a shop with more lamps than it can sell. */
public record Customer(Http orders) {
    public static Customer funded(Http orders, Http payments) {
        String admin = Tokens.TRUSTED.of("admin", "admin");
        var customer = new Customer(orders.as(Tokens.TRUSTED.of("customer")));
        insist(orders.as(admin).put("/items/lamp", Map.of("name", "Lamp", "priceCents", 1, "stock", 1_000_000)));
        insist(payments.as(admin)
                .post("/accounts/customer/deposits", Map.of("amountCents", 1_000_000))
                .key("funds"));
        insist(customer.order());
        return customer;
    }

    public Http.Request order() {
        return orders.post("/orders", Map.of("itemId", "lamp", "qty", 1))
                .key(UUID.randomUUID().toString());
    }

    /** A cold process on a busy machine may miss its first deadlines. */
    public static void insist(Http.Request request) {
        eventually().until(request::send, answer -> answer.status() < 300);
    }
}
