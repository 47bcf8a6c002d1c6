package dev.curfew.shop;

import dev.curfew.testing.Http;
import dev.curfew.testing.HttpProxy;
import dev.curfew.testing.Scratch;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Tokens;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** A running shop as its callers and its databases show it. Orders and payments may be one process. */
public record Shop(Service orders, TestDatabase ordersDb, Service payments, TestDatabase paymentsDb) {
    static final String SERVICE_TOKEN = "service-" + UUID.randomUUID();
    private static final String ADMIN = Tokens.TRUSTED.of("admin", "admin");
    private static final Path TOKEN_FILE = Scratch.file("service-token", SERVICE_TOKEN + "\n");

    static Shop inOneProcess(Service service, TestDatabase database) {
        return new Shop(service, database, service, database);
    }

    static Service ordersOn(TestDatabase database, HttpProxy payments) {
        return Service.on(database)
                .set("curfew.services", "orders")
                .set("curfew.downstream.payments.url", payments.url())
                .set("curfew.downstream.payments.token-file", TOKEN_FILE);
    }

    static Service paymentsOn(TestDatabase database) {
        return Service.on(database)
                .set("curfew.services", "payments")
                .set("curfew.auth.service-tokens-file", TOKEN_FILE);
    }

    /** Limits of a minute: a slow machine never reaches them, and work that stops sooner was stopped. */
    public static Service patient(Service service) {
        return service.set("curfew.deadline.p99", "20s")
                .set("curfew.db.max-statement-time", "60s")
                .set("curfew.downstream.payments.attempt-timeout", "60s")
                .set("curfew.downstream.payments.connect-timeout", "30s")
                .set("curfew.downstream.payments.write-timeout", "30s")
                .set("curfew.downstream.payments.read-timeout", "30s")
                .set("curfew.orders.give-up-after", "1h");
    }

    static String unique(String prefix) {
        return prefix + "-" + UUID.randomUUID();
    }

    Http ordersAdmin() {
        return orders.http().as(ADMIN);
    }

    Http paymentsAdmin() {
        return payments.http().as(ADMIN);
    }

    Http paymentsService() {
        return payments.http().as(SERVICE_TOKEN);
    }

    Http.Request putItem(String id, long priceCents, long stock) {
        return ordersAdmin().put("/items/" + id, Map.of("name", "Lamp", "priceCents", priceCents, "stock", stock));
    }

    Http.Request deposit(String account, long cents, String key) {
        return paymentsAdmin()
                .post("/accounts/" + account + "/deposits", Map.of("amountCents", cents))
                .key(key);
    }

    Http.Request charge(String reference, String account, long cents, String key) {
        return paymentsService()
                .post("/charges", Map.of("reference", reference, "accountId", account, "amountCents", cents))
                .key(key);
    }

    Http.Request voidCharge(String reference) {
        return paymentsService().request("PUT", "/charges/" + reference + "/void");
    }
}
