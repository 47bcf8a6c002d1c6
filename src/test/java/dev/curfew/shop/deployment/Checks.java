package dev.curfew.shop.deployment;

import static dev.curfew.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curfew.shop.Shop;
import dev.curfew.shop.operations.Customer;
import dev.curfew.testing.Service;
import dev.curfew.testing.TestDatabase;
import dev.curfew.testing.Wire;

/** What has to hold however the shop reaches its database. */
final class Checks {
    static final String URL = "quarkus.datasource.reactive.url";

    private Checks() {}

    /** A process whose limits are never reached, so that work which stops was stopped. */
    static Service shopOn(TestDatabase database) {
        return Shop.patient(Service.on(database));
    }

    static Customer sells(Service shop) {
        return Customer.funded(shop.http(), shop.http());
    }

    /** A hang-up ends the order's statement with a cancel that the server confirms. */
    static void sellsAndCancels(Service shop, TestDatabase database) {
        hangsUp(sells(shop), database);
        eventually().until(() -> shop.metric("curfew_db_connections", "state=\"busy\"") == 0);
        assertThat(shop.metric("curfew_db_cancels_sent_total")).isPositive();
        assertThat(shop.metric("curfew_db_cancels_unconfirmed_total")).isZero();
    }

    static void hangsUp(Customer customer, TestDatabase database) {
        try (var lock = database.hold("SELECT FROM items FOR UPDATE")) {
            try (Wire caller = customer.order().open()) {
                eventually().until(() -> database.stalled() == 1);
            }
            eventually().until(() -> database.stalled() == 0);
        }
    }

    /** Nobody is left to cancel, so the server's own timeout has to end the statement. The process stays frozen. */
    static void freezes(Service shop, TestDatabase database) {
        Customer customer = sells(shop);
        try (var lock = database.hold("SELECT FROM items FOR UPDATE");
                Wire caller = customer.order().timeoutMs(3000).open()) {
            eventually().until(() -> database.stalled() == 1);
            shop.process().signal("STOP");
            eventually().until(() -> database.stalled() == 0);
        }
    }
}
